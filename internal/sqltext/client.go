package sqltext

import (
	"regexp"
	"strings"
)

// maxDelimiter is the longest DELIMITER that the mysql client takes.
const maxDelimiter = 15

// restrict matches the lines with which pg_dump turns psql's commands off and on. None runs here anyway.
var restrict = regexp.MustCompile(`^\\(un)?restrict \w+[ \r]*(\n|$)`)

// clientCommand deals with a line that is meant for the engine's own client,
// and reports whether first starts one.
func (s *splitter) clientCommand(first token) bool {
	switch {
	case first.isChar('.') && s.d.has(dotCommands):
		s.refuseCommand(first)
	case first.is("delimiter") && s.d.has(mysqlCommands) && s.kept < 0:
		s.setDelimiter(first)
	case first.isChar('\\') && s.d.has(psqlCommands) && restrict.MatchString(s.src[first.pos:]):
		s.pos = lineEnd(s.src, s.pos)
	default:
		return false
	}
	return true
}

func (s *splitter) refuseCommand(t token) {
	command := brief(s.src[t.pos:s.nameEnd(t.end())]) // its arguments may hold a password
	s.fail(t.pos, command+" is a command of the database's own client, not SQL; remove this line")
}

func (s *splitter) setDelimiter(command token) {
	end := lineEnd(s.src, s.pos)
	argument := strings.TrimLeft(s.src[s.pos:end], spaces)
	if i := strings.IndexAny(argument, spaces); i >= 0 {
		end -= len(argument) - i
		argument = argument[:i]
	}
	s.pos = end
	switch s.delimiter = strings.Trim(argument, "'\"`"); {
	case s.delimiter == "", len(s.delimiter) > maxDelimiter:
		s.fail(command.pos, "DELIMITER needs a mark of 1 to 15 characters on its line, such as DELIMITER //")
	case s.delimiter == ";":
		s.delimiter = ""
	}
}

// skipCopyData passes the rows that follow COPY FROM STDIN in a dump, so that
// the COPY is refused for what it is and not for a quote in its data.
func (s *splitter) skipCopyData() {
	const endOfData = "\n\\."
	if i := strings.Index(s.src[s.pos:], endOfData); i >= 0 {
		s.pos += i + len(endOfData)
	} else {
		s.pos = len(s.src)
	}
}

// skipSource passes Java or JavaScript up to a / line, and returns where it ends.
func (s *splitter) skipSource() int {
	for i := s.pos; i < len(s.src); i++ {
		if s.src[i] == '/' && s.aloneOnLine(i) {
			s.pos = i + 1
			return i
		}
	}
	s.pos = len(s.src)
	return s.pos
}
