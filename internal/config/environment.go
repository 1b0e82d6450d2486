package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

const variablePrefix = "SQLGATE_"

// otherVariable matches names that share our prefix by chance: Kubernetes makes
// variables for each Service, and people name the variables of secrets freely.
var otherVariable = regexp.MustCompile(`_(PORT|SERVICE)(_|$)|PASSWORD|SECRET|_KEY$`)

// variable is an environment variable that gives a global setting, or tries to.
type variable struct{ name, key, value string }

// environment returns the SQLGATE_<KEY> variables that are not empty.
func environment() []variable {
	var variables []variable
	for _, pair := range slices.Sorted(slices.Values(os.Environ())) {
		name, value, _ := strings.Cut(pair, "=")
		key, prefixed := cutPrefixFold(name, variablePrefix)
		// A Service named sqlgate-db makes SQLGATE_DB_PORT=tcp://10.0.0.1:5432.
		if !prefixed || strings.TrimSpace(value) == "" || strings.HasPrefix(value, "tcp://") {
			continue
		}
		key = strings.ToLower(strings.ReplaceAll(key, "_", "."))
		if find(key) != nil || meantForUs(key) && !otherVariable.MatchString(name) {
			variables = append(variables, variable{name, key, trimValue(key, value)})
		}
	}
	return variables
}

// addEnvironment lays the variables over the global values.
func (v *values) addEnvironment() {
	for _, e := range environment() {
		s, err := Lookup(e.key)
		if err == nil {
			err = s.checkIn(false, e.value)
		}
		if err != nil {
			v.faults = append(v.faults, fault{e.name, e.key, err.Error()})
			continue
		}
		v.own[s.Name] = e.value
	}
}
