package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	jdbcURL = regexp.MustCompile(`(?is)^jdbc:oracle:(?:thin|oci8?):([^@/]*)[^@]*@(.*)$`)
	// An alias, or host:port:SID.
	aliasName = regexp.MustCompile(`^[\w.$-]+$`)
	hostSID   = regexp.MustCompile(`^(\[[^\]]*\]|[^:/]+):(\d+):([\w$#.-]+)$`)
	// Easy Connect: [[protocol:]//]hosts[/service[:server][/instance]].
	easyConnect = regexp.MustCompile(`^(?:(?:(\w+):)?//)?([^/]+)(?:/([^/:]*)(?::(\w+))?(?:/([^/]+))?)?$`)
	hostPort    = regexp.MustCompile(`^(\[[^\]]*\]|[^:]+)(?::(.*))?$`)
)

// options holds the parameters of a URL that shape its descriptor.
type options struct {
	secure   bool
	sid      string
	security []pair
}

// addURL reads a JDBC URL or an oracle:// one. No error repeats the URL, which may hold a password by mistake.
func (t *target) addURL(text string) error {
	var rest string
	if m := jdbcURL.FindStringSubmatch(text); m != nil {
		t.user, rest = m[1], strings.TrimSpace(m[2])
	} else if scheme, after, _ := strings.Cut(text, "://"); strings.EqualFold(scheme, "oracle") {
		place, _, _ := strings.Cut(after, "?")
		at := strings.LastIndexByte(place, '@')
		user, _, _ := strings.Cut(place[:max(at, 0)], ":")
		t.user, rest = unescape(user), "//"+after[at+1:]
	} else {
		return errors.New("write it as jdbc:oracle:thin:@//HOST:PORT/SERVICE or oracle://USER@HOST:PORT/SERVICE")
	}
	place, o, err := t.cutOptions(rest, options{})
	if err != nil {
		return err
	}
	if aliasName.MatchString(place) {
		err = t.addAlias(place)
	} else {
		err = t.addConnectString(place, o)
	}
	for i := range t.addresses { // the URL's word comes before the descriptor's
		security := &t.addresses[i].security
		security.children = slices.Concat(o.security, security.children)
	}
	return err
}

func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s // JDBC does not escape
}

// cutOptions cuts the ?parameters from text, and applies them to t and o.
func (t *target) cutOptions(text string, o options) (string, options, error) {
	start := 0
	if strings.HasPrefix(text, "(") {
		start = strings.LastIndexByte(text, ')') + 1
	}
	place, query, _ := strings.Cut(text[start:], "?")
	for parameter := range strings.SplitSeq(query, "&") {
		key, value, _ := strings.Cut(parameter, "=")
		key = strings.NewReplacer(" ", "_", "+", "_").Replace(strings.ToLower(strings.TrimSpace(unescape(key))))
		value = strings.Trim(unescape(value), `" `)
		var err error
		switch key = strings.TrimPrefix(key, "oracle.net."); key {
		case "tns_admin":
			t.read = folder(value)
		case "wallet", "wallet_location", "my_wallet_directory":
			t.walletFolder = value
		case "encryption", "encryption_client":
			t.encryption, err = level(key, value)
		case "data_integrity", "crypto_checksum_client":
			t.checksum, err = level(key, value)
		case "user":
			t.user = value
		case "ssl":
			o.secure = isOn(value)
		case "sid":
			o.sid = value
		case "ssl_server_dn_match", "ssl_server_cert_dn":
			o.security = append(o.security, pair{key: strings.ToUpper(key), value: value})
		case "load_balance":
			t.balance = isOn(value)
		case "", "connect_timeout", "transport_connect_timeout", "outbound_connect_timeout", "retry_count", "retry_delay",
			"expire_time", "sdu", "failover", "enable", "keepalive", "disableoob",
			"encryption_types_client", "crypto_checksum_types_client":
			// Tuning that the pool's own settings or the server decide.
		default:
			if !strings.HasPrefix(key, "oracle.jdbc.") {
				err = fmt.Errorf("the parameter %q is not supported; docs/oracle.md lists those that are", key)
			}
		}
		if err != nil {
			return "", o, err
		}
	}
	return strings.TrimSpace(text[:start] + place), o, nil
}

func level(key, value string) (string, error) {
	value = strings.ToUpper(value)
	if !slices.Contains([]string{"REJECTED", accepted, "REQUESTED", required}, value) {
		return "", fmt.Errorf("%s must be REJECTED, ACCEPTED, REQUESTED or REQUIRED", key)
	}
	return value, nil
}

// addConnectString reads a descriptor, host:port:SID or Easy Connect.
func (t *target) addConnectString(text string, o options) error {
	text, o, err := t.cutOptions(text, o)
	if err != nil {
		return err
	}
	if strings.HasPrefix(text, "(") {
		p, err := parseDescriptor(text)
		if err != nil {
			return err
		}
		return t.addDescriptor(p, pair{})
	}
	if m := hostSID.FindStringSubmatch(text); m != nil {
		text, o.sid = m[1]+":"+m[2], m[3]
	}
	m := easyConnect.FindStringSubmatch(text)
	if m == nil || strings.HasPrefix(strings.ToLower(m[1]), "ldap") {
		return errors.New("expected //HOST:PORT/SERVICE, HOST:PORT:SID, a TNS alias or a descriptor; LDAP naming is not supported")
	}
	protocol := "TCP"
	if o.secure {
		protocol = "TCPS"
	}
	data := []pair{{key: "SID", value: o.sid}}
	if o.sid == "" {
		data = []pair{{key: "SERVICE_NAME", value: unescape(m[3])}}
	}
	data = slices.DeleteFunc(append(data, pair{key: "SERVER", value: m[4]}, pair{key: "INSTANCE_NAME", value: m[5]}),
		func(p pair) bool { return p.value == "" })
	return t.addHosts(cmp.Or(m[1], protocol), splitHosts(m[2]), data, o.security)
}

// splitHosts reads "a,b:1522;c". A host without a port takes the next one in its list.
func splitHosts(text string) (hosts [][2]string) {
	for list := range strings.SplitSeq(text, ";") {
		portless := len(hosts)
		for item := range strings.SplitSeq(list, ",") {
			var host [2]string
			if m := hostPort.FindStringSubmatch(strings.TrimSpace(item)); m != nil {
				host = [2]string{m[1], m[2]}
			}
			hosts = append(hosts, host)
			for ; host[1] != "" && portless < len(hosts); portless++ {
				hosts[portless][1] = host[1]
			}
		}
	}
	return hosts
}
