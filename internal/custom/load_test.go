package custom

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"sqlgate/internal/sqltext"
)

// with returns a valid definition that has more properties, on line 2.
func with(properties string) string {
	return `{"id": "a", "displayName": "a", "source": "SELECT 1",` + "\n" + properties + "}"
}

// declaring returns a definition that binds :v and has one variable, on line 2.
func declaring(variable string) string {
	return `{"id": "a", "displayName": "a", "source": "SELECT :v",` + "\n" + `"variables": [{` + variable + `}]}`
}

func loadOne(text string) ([]*Tool, []Problem) {
	return Load(map[string][]byte{"a.json": []byte(text)})
}

func valid(t testing.TB, text string) *Tool {
	t.Helper()
	tools, problems := loadOne(text)
	if len(tools) != 1 {
		t.Fatalf("%s: %v", text, problems)
	}
	return tools[0]
}

// manualExample returns the definition that the manual starts with.
func manualExample(t testing.TB) string {
	page, err := os.ReadFile("../../docs/custom-tools.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```json\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func TestProperties(t *testing.T) {
	got := valid(t, manualExample(t))
	if got.File != "a.json" || got.ID != "my_orders" || got.Name != "my_orders" || !strings.HasPrefix(got.Description, "Lists") ||
		!slices.Equal(got.Databases, []string{"shop"}) || *got.Access != (Access{Scope: "orders:read"}) || !got.ReadOnly || got.Destructive {
		t.Errorf("got %+v", got)
	}
	if got := valid(t, with(`"description": null`)); got.Databases != nil || got.Access != nil || got.ReadOnly || !got.Destructive {
		t.Errorf("defaults: got %+v", got)
	}
	got = valid(t, with(`" Access": {"ROLE": " Data Team "}, "DATABASES": [" hr ", "HR", "b"], "annotations": {"readonly": "True"}`))
	if got.Access.Role != "Data Team" || !slices.Equal(got.Databases, []string{"hr", "b"}) || !got.ReadOnly {
		t.Errorf("as typed: got %+v", got)
	}
}

// misshapen holds the faults that an editor should find by the JSON Schema too.
var misshapen = map[string]string{
	`[]`:                                    "line 1: a definition is one JSON object",
	`{"displayName": "a", "source": "x"}`:   `line 1: "id" is required`,
	"{\"id\": \"a\",\n\"display_name\": 1}": `line 2: "displayName" is required; is "display_name" meant to be it?`,
	`{"id": "a", "displayName": "a"}`:       `"source" is required`,

	`{"id": "a", "displayName": "a", "source": " "}`:                                `"source" must not be blank`,
	`{"id": 1, "displayName": "a", "source": "x"}`:                                  `"id" must be a string`,
	`{"id": "a", "displayName": "a b", "source": "x"}`:                              "at most 128 letters",
	`{"id": "` + strings.Repeat("a", 129) + `", "displayName": "a", "source": "x"}`: "at most 128 letters",
	`{"id": "a", "displayName": "sql_run", "source": "x"}`:                          "is a built-in tool",

	with(`"description": 1`):                       `line 2: "description" must be a string`,
	with(`"databases": []`):                        "line 2: \"databases\" must be a list of one or more",
	with(`"databases": "hr"`):                      "must be a list",
	with(`"databases": null`):                      "must be a list",
	with(`"databases": [""]`):                      "must be a list",
	with(`"access": "admin"`):                      "must be an object",
	with(`"access": null`):                         "must be an object",
	with(`"access": {}`):                           `needs a "scope" or a "role"`,
	with(`"access": {"scopes": "a"}`):              `needs a "scope" or a "role"`,
	with(`"access": {"scope": "a b"}`):             "one scope",
	with(`"acess": {"scope": "a"}`):                `line 2: "acess" is not known here and would restrict nothing; write "access"`,
	with(`"scope": "a"`):                           `write "access"`,
	with(`"annotations": {"access": {}}`):          `write "access" at the top level`,
	with(`"database": "hr"`):                       `write "databases"`,
	with(`"allowedDatabases": ["hr"]`):             `write "databases"`,
	with(`"annotations": {"readOnly": "maybe"}`):   "must be true or false",
	with(`"variables": {"v": "NUMBER"}`):           "must be a list of objects",
	with(`"variables": ["v"]`):                     "must be a list of objects",
	declaring(`"name": "v"`):                       `line 2: "type" is required`,
	declaring(`"type": "RAW"`):                     `"name" is required`,
	declaring(`"name": ":v", "type": "RAW"`):       "with no colon",
	declaring(`"name": "database", "type": "RAW"`): "is reserved",
	declaring(`"name": "v", "type": "RAW", "required": true, "default": "00"`): "would never apply",
}

var invalid = map[string]string{
	"":                           "line 1: not valid JSON: unexpected end of JSON input; the file is empty or cut short",
	with(`"a": 1,`):              "line 2: not valid JSON",
	with("\"a\": \"x\ny\""):      `write a line break as \n`,
	with(`"a": 1}{`):             "line 2: not valid JSON",
	with("\"a\": \"caf\xe9\""):   "line 2: the text is not UTF-8",
	with(`"SOURCE": "SELECT 2"`): `line 2: "SOURCE" is already given on line 1`,
	strings.Repeat(" ", 1<<20+1): "larger than 1 MiB",
	with(`"a": ` + strings.Repeat("[", 40) + strings.Repeat("]", 40)): "nested more than 32 deep",
	with(`"variables": [` + strings.Repeat("{},", 1000) + "{}]"):      "more than 1000 variables",

	`{"id": "a", "displayName": "a", "source": "-- nothing"}`:                "there is no statement",
	`{"id": "a", "displayName": "a", "source": "SELECT 'a"}`:                 `line 1: in "source": `,
	declaring(`"name": "vv", "type": "RAW"`):                                 ":v is not declared",
	with(`"variables": [{"name": "v", "type": "RAW"}]`):                      ":v is not used",
	declaring(`"name": "v", "type": "RAW"}, {"name": "V", "type": "RAW"`):    "declared twice",
	declaring(`"name": "Current_User", "type": "RAW"`):                       "is reserved",
	declaring(`"name": "v", "type": "DATE", "default": "today"`):             `the default of "v" must be a date`,
	declaring(`"name": "v", "type": "int); DROP TABLE t; --"`):               "is not a type name",
	declaring(`"name": "v", "type": "text union select passwd from shadow"`): "is not a type name",
	declaring(`"name": "v", "type": "\"a\\\""`):                              "is not a type name",
}

func TestInvalid(t *testing.T) {
	for _, cases := range []map[string]string{misshapen, invalid} {
		for text, want := range cases {
			tools, problems := loadOne(text)
			said := func(p Problem) bool { return !p.Ignored && p.File == "a.json" && strings.Contains(p.Message, want) }
			if len(tools) > 0 || !slices.ContainsFunc(problems, said) {
				t.Errorf("%.200s: got %v, want %q", text, problems, want)
			}
		}
	}
}

func TestEditorSchema(t *testing.T) {
	data, err := os.ReadFile("../../docs/custom-tool.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	s := resolveSchema(t, data)
	for text := range misshapen {
		if s.Validate(decoded(t, text)) == nil {
			t.Errorf("the schema accepts %s", text)
		}
	}
	if err := s.Validate(decoded(t, manualExample(t))); err != nil {
		t.Error(err)
	}
	root := s.Schema()
	variable := root.Defs["variable"]
	for object, want := range map[*jsonschema.Schema][]string{
		root: toolProperties, variable: variableProperties,
		root.Properties["access"]: accessProperties, root.Properties["annotations"]: annotationProperties,
	} {
		if got := slices.Sorted(maps.Keys(object.Properties)); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
			t.Errorf("the schema has %v, the loader %v", got, want)
		}
	}
	if got := variable.Properties["type"].Examples; fmt.Sprint(got) != fmt.Sprint(typeNames()) || len(got) != 20 {
		t.Errorf("the schema has %v, the loader %v", got, typeNames())
	}
}

func resolveSchema(t *testing.T, data []byte) *jsonschema.Resolved {
	t.Helper()
	var s jsonschema.Schema
	if err := json.Unmarshal(data, &s); err != nil {
		t.Fatal(err)
	}
	resolved, err := s.Resolve(&jsonschema.ResolveOptions{ValidateDefaults: true})
	if err != nil {
		t.Fatal(err)
	}
	return resolved
}

func decoded(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestRemarks(t *testing.T) {
	for text, want := range map[string]string{
		with(`"descripton": "x"`):                       `line 2: unknown property "descripton" is ignored (did you mean "description"?)`,
		with(`"access": {"role": "r"}, "scope": "old"`): `line 2: unknown property "scope" is ignored`,
		declaring(`"name": "v", "type": "NUMBR"`):       `line 2: type NUMBR is left for the database to resolve (did you mean "NUMBER"?)`,
	} {
		tools, problems := loadOne(text)
		if len(tools) != 1 || !slices.Equal(problems, []Problem{{"a.json", want, true}}) {
			t.Errorf("%s: got %d tools and %v", text, len(tools), problems)
		}
	}
}

func TestDuplicatesAreBothRejected(t *testing.T) {
	define := func(id, name, source string) []byte {
		return fmt.Appendf(nil, `{"id": %q, "displayName": %q, "source": %q}`, id, name, source)
	}
	tools, problems := Load(map[string][]byte{
		"1": define("same", "a", "SELECT 1"), "2": define("same", "b", "SELECT 1"),
		"3": define("c", "twin", "SELECT 1"), "4": define("d", "twin", ""),
		"5": define("e", "z", "SELECT 1"), "6": define("f", "e", "SELECT 1"),
	})
	if len(tools) != 2 || tools[0].Name != "e" || tools[1].Name != "z" || len(problems) != 5 ||
		!strings.Contains(problems[0].Message, `id "same" is also in 2`) {
		t.Errorf("got %d tools and %v", len(tools), problems)
	}
}

func TestAsEditorsSaveIt(t *testing.T) {
	clean := with(`"description": "Café €"`)
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		text, err := e.NewEncoder().String(strings.ReplaceAll(clean+"\n", "\n", "\r\n"))
		if got := valid(t, text); err != nil || got.Description != "Café €" {
			t.Errorf("%v: got %q, %v", e, got.Description, err)
		}
	}
}

func TestStatements(t *testing.T) {
	tool := valid(t, `{"id": "a", "displayName": "a", "variables": [{"name": "Id", "type": "NUMBER"}],
		"source": "SELECT :ID, ':no', \":no\", :id, :current_user /* :no */, $q$ :text $q$"}`)
	statements, err := tool.Statements(sqltext.Postgres)
	if err != nil || len(statements) != 1 || len(statements[0].Binds) != 3 {
		t.Fatalf("got %+v, %v", statements, err)
	}
	if again, _ := tool.Statements(sqltext.Postgres); &again[0] != &statements[0] {
		t.Error("the source was read again")
	}
	if _, err := tool.Statements(sqltext.Oracle); err == nil || !strings.Contains(err.Error(), ":text is not declared") {
		t.Errorf("Oracle has no dollar quotes, yet got %v", err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add([]byte(manualExample(f)), []byte(`{"since": "2024-07-01", "least": 1e3}`))
	for text := range misshapen {
		f.Add([]byte(text), []byte(`{"v": "00"}`))
	}
	f.Fuzz(func(t *testing.T, data, variables []byte) {
		tools, problems := loadOne(string(data))
		if failed := slices.ContainsFunc(problems, func(p Problem) bool { return !p.Ignored }); failed == (len(tools) == 1) {
			t.Fatalf("got %d tools and %v", len(tools), problems)
		}
		for _, tool := range tools {
			if !json.Valid(tool.InputSchema(nil)) {
				t.Error("the schema is not JSON")
			}
			if args, err := tool.Args(variables, "ann"); err == nil && len(args) != len(tool.NullArgs()) {
				t.Errorf("got %v", args)
			}
		}
	})
}
