package audit

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Call is a call as read from the journal: its start and end lines together.
type Call struct {
	Time      time.Time `json:"time"`
	ECID      string    `json:"ecid"`
	Principal string    `json:"principal"`
	Issuer    string    `json:"issuer"`
	Client    string    `json:"client"`
	Model     string    `json:"model"`
	Tool      string    `json:"tool"`
	Database  string    `json:"database"`
	Mode      string    `json:"mode"`
	Outcome   Outcome   `json:"outcome"`
	Code      string    `json:"code"`
	Rows      int64     `json:"rows"`
	Micros    int64     `json:"duration_us"`
	SQL       string    `json:"sql"`
}

// Found is a call that a search selected. It is small, whatever the call's SQL.
type Found struct {
	time       time.Time
	outcome    Outcome
	selected   bool // its names are the query's
	start, end place
}

// place is where a line is. The zero place is a line that was not seen.
type place struct {
	file   *file
	offset int64
	size   int
}

// Read reads the call from its files.
func (f *Found) Read() (*Call, error) {
	call := &Call{Outcome: Unfinished}
	for _, p := range []place{f.start, f.end} {
		if p.file == nil {
			continue
		}
		if err := p.decode(call); err != nil {
			return nil, fmt.Errorf("%s, byte %d: %w", p.file.path, p.offset, err)
		}
	}
	return call, nil
}

func (p place) decode(call *Call) error {
	r, err := os.Open(p.file.path)
	if err != nil {
		return err
	}
	defer r.Close()
	line := make([]byte, p.size)
	if _, err := r.ReadAt(line, p.offset); err != nil {
		return err
	}
	return json.Unmarshal(line, call)
}
