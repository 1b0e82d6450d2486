package custom

import (
	"testing"

	"sqlgate/e2e/harness"
	"sqlgate/internal/audit"
)

func TestWhoSeesAndRunsWhat(t *testing.T) {
	for mode, settings := range map[string][]string{"scope": nil, "role": {"mcp.security.jwt.profile.role.claim.name=/roles"}} {
		t.Run(mode, func(t *testing.T) {
			other := map[string]string{"scope": "role", "role": "scope"}[mode]
			g := harness.Init(t, settings...)
			for _, name := range []string{"north", "south", "west"} {
				g.AddPool(t, name, named(t, name), "mcp."+mode+"="+name)
			}
			const where = "SELECT name FROM here"
			define(t, g, "anywhere", where, nil)
			define(t, g, "fixed", where, object{"databases": []string{"SOUTH"}})
			define(t, g, "guarded", where, object{"databases": []string{"north"}, "access": object{mode: "extra"}})
			define(t, g, "nobody", where, object{"access": object{other: "extra"}})
			define(t, g, "several", where, object{"databases": []string{"north", "south"}})
			s := g.Serve(t)
			client := func(grants ...string) *harness.Client {
				var flags []string
				for _, grant := range grants {
					flags = append(flags, "--"+mode, grant)
				}
				return s.Client(t, g.Token(t, "ada", flags...))
			}
			everything, north, extra := client("north", "south", "west", "extra"), client("north"), client("extra")

			harness.Equal(t, offered(t, everything), []string{"anywhere", "fixed", "guarded", "several"})
			harness.Equal(t, offered(t, north), []string{"anywhere", "several"})
			harness.Equal(t, offered(t, extra), nil)
			harness.Contains(t, listed(t, everything, "anywhere"), `"enum":["north","south","west"]`)
			harness.Contains(t, listed(t, everything, "several"), `"enum":["north","south"]`)
			harness.Lacks(t, listed(t, everything, "fixed"), "database")
			harness.Lacks(t, asJSON(t, north.ToolList(t)), "south", "west")

			harness.Equal(t, call(t, everything, "fixed", nil).Value(t), "south")
			harness.Equal(t, call(t, everything, "guarded", nil).Value(t), "north")
			harness.Equal(t, call(t, north, "several", nil).Value(t), "north")
			harness.Equal(t, everything.Call(t, "several", harness.Args{"database": "South"}).Value(t), "south")
			call(t, everything, "several", nil).Failed(t, "argument database")

			absent := north.Call(t, "several", harness.Args{"database": "east"}).Failed(t)
			harness.Equal(t, north.Call(t, "several", harness.Args{"database": "south"}).Failed(t), absent)
			harness.Equal(t, everything.Call(t, "several", harness.Args{"database": "west"}).Failed(t), absent)
			harness.Equal(t, everything.Call(t, "fixed", harness.Args{"database": "north"}).Failed(t), absent)

			noSuchTool := unknown(t, north, "invented", nil)
			harness.Equal(t, unknown(t, everything, "nobody", nil), noSuchTool)
			harness.Equal(t, unknown(t, extra, "guarded", nil), noSuchTool)
			harness.Equal(t, unknown(t, north, "guarded", harness.Args{"wrong": 1}), noSuchTool)
			harness.Equal(t, unknown(t, north, "guarded", harness.Args{"database": "north"}), noSuchTool)
			calls := g.Journal(t)
			last := calls[len(calls)-1]
			harness.Equal(t, []string{last.Tool, string(last.Outcome)}, []string{"guarded", string(audit.Denied)})
		})
	}
}

func TestAPoolOfApprovedOperations(t *testing.T) {
	g, db := harness.Init(t), named(t, "old")
	g.AddPool(t, "db", db)
	// readOnly is only a hint, either way.
	define(t, g, "rename", "UPDATE here SET name = :name", object{"annotations": object{"readOnly": true}}, "name VARCHAR2")
	c := g.Serve(t).Client(t, g.Token(t, "ada"))
	call(t, c, "rename", object{"name": "new"}).Failed(t, "mcp.writes=none")

	g.SetPool(t, "db", "mcp.writes=tools")
	harness.Eventually(t, "the tool to write", func() bool { return !call(t, c, "rename", object{"name": "new"}).IsError })
	c.SQL(t, "db", "DELETE FROM here").Failed(t, "mcp.writes=tools")
	harness.Contains(t, listed(t, c, "sql_run"), `"readOnlyHint":true`)

	g.SetPool(t, "db", "mcp.tools=none")
	harness.Eventually(t, "only approved operations", func() bool { return len(c.ToolList(t)) == 2 })
	for _, tool := range []string{"sql_run", "schema_information"} {
		harness.Equal(t, unknown(t, c, tool, harness.Args{"database": "db"}), unknown(t, c, "invented", nil))
	}
	harness.Equal(t, db.Value(t, "SELECT name FROM here"), "new")
}
