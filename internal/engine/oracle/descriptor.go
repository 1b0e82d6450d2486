package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxDepth is about twice the nesting of any real descriptor.
const maxDepth = 12

// pair is one (KEY=value) of a connect descriptor. It has a value or children.
type pair struct {
	key      string // in upper case
	value    string
	children []pair
}

// parseDescriptor reads Oracle Net's (KEY=value) syntax.
func parseDescriptor(text string) (pair, error) {
	p, rest, err := parsePair(strings.TrimSpace(text), 1)
	if err == nil && rest != "" {
		err = errors.New("the descriptor goes on after its last parenthesis; check that they balance")
	}
	return p, err
}

var pairStart = regexp.MustCompile(`^\(\s*([\w.]+)\s*=\s*`)

func parsePair(text string, depth int) (p pair, rest string, err error) {
	if depth > maxDepth {
		return p, "", fmt.Errorf("the descriptor is nested more than %d deep", maxDepth)
	}
	m := pairStart.FindStringSubmatch(text)
	if m == nil {
		return p, "", errors.New("a parenthesis in the descriptor is not followed by KEY=")
	}
	p.key, rest = strings.ToUpper(m[1]), text[len(m[0]):]
	switch {
	case strings.HasPrefix(rest, "("):
		for strings.HasPrefix(rest, "(") {
			var child pair
			if child, rest, err = parsePair(rest, depth+1); err != nil {
				return p, "", err
			}
			p.children = append(p.children, child)
		}
	case strings.HasPrefix(rest, `"`):
		p.value, rest, _ = strings.Cut(rest[1:], `"`)
	default:
		end := max(strings.IndexAny(rest, `()"`), 0)
		p.value, rest = strings.TrimSpace(rest[:end]), rest[end:]
	}
	rest, closed := strings.CutPrefix(strings.TrimSpace(rest), ")")
	if !closed {
		return p, "", fmt.Errorf("%s in the descriptor has no closing parenthesis", p.key)
	}
	return p, strings.TrimSpace(rest), nil
}

func (p pair) child(key string) pair {
	if i := slices.IndexFunc(p.children, func(c pair) bool { return c.key == key }); i >= 0 {
		return p.children[i]
	}
	return pair{}
}

func (p pair) get(key string) string { return p.child(key).value }

func (p pair) String() string {
	value := p.value
	if strings.ContainsAny(value, "()=, \t\r\n") || value != strings.TrimSpace(value) {
		value = `"` + value + `"`
	}
	var b strings.Builder
	for _, c := range p.children {
		b.WriteString(c.String())
	}
	return "(" + p.key + "=" + value + b.String() + ")"
}

// address is one listener, and what to ask of it.
type address struct {
	host, port  string
	secure      bool
	connectData pair
	security    pair
}

// descriptor is what the listener is sent, in the one spelling that the driver can read.
func (a address) descriptor() string {
	protocol := "TCP"
	if a.secure {
		protocol = "TCPS"
	}
	return fmt.Sprintf("(DESCRIPTION=(ADDRESS=(PROTOCOL=%s)(HOST=%s)(PORT=%s))%s)", protocol, a.host, a.port, a.connectData)
}

// addDescriptor adds the addresses under p, which is or lies within description.
func (t *target) addDescriptor(p, description pair) error {
	switch p.key {
	case "DESCRIPTION":
		description = p
	case "ADDRESS":
		return t.addAddress(p, description)
	case "CONNECT_DATA", "SECURITY":
		return nil
	case "LOAD_BALANCE":
		// A list of descriptions is an order of preference, such as primary and standby.
		t.balance = isOn(p.value) && !t.listed
	case "DESCRIPTION_LIST":
		t.listed = true
	}
	for _, child := range p.children {
		if err := t.addDescriptor(child, description); err != nil {
			return err
		}
	}
	return nil
}

var hostName = regexp.MustCompile(`^[\w.:-]+$`)

func (t *target) addAddress(p, description pair) error {
	a := address{
		host:        strings.Trim(p.get("HOST"), "[]"),
		port:        cmp.Or(p.get("PORT"), "1521"),
		connectData: description.child("CONNECT_DATA"),
		security:    description.child("SECURITY"),
	}
	protocol := strings.ToUpper(cmp.Or(p.get("PROTOCOL"), "TCP"))
	a.secure = protocol == "TCPS"
	port, _ := strconv.ParseUint(a.port, 10, 32)
	switch {
	case protocol != "TCP" && !a.secure:
		return fmt.Errorf("the protocol %q is not supported; use TCP or TCPS", protocol)
	case p.get("HTTPS_PROXY") != "" || description.get("HTTPS_PROXY") != "" || isOn(description.get("SOURCE_ROUTE")):
		return errors.New("HTTPS_PROXY and SOURCE_ROUTE are not supported; give an address that can be reached directly")
	case !hostName.MatchString(a.host):
		return errors.New("the host is missing or is not a host name")
	case port < 1 || port > 65535:
		return errors.New("the port is not a number from 1 to 65535")
	case a.connectData.get("SERVICE_NAME") == "" && a.connectData.get("SID") == "":
		return errors.New("there is no service name or SID")
	case slices.ContainsFunc(a.connectData.children, func(c pair) bool { return strings.Contains(c.value, `"`) }):
		return errors.New("the service name or SID has a quotation mark in it; write it bare")
	}
	t.addresses = append(t.addresses, a)
	return nil
}

func isOn(value string) bool {
	return slices.Contains([]string{"on", "yes", "true", "enable", "enabled"}, strings.ToLower(value))
}
