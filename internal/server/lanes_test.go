package server

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// The SDK's handler ignores this parameter, and plainCall does not.
const avoidLanes = "application/json; lanes=no"

func TestLanesAnswerAsTheSDKsHandlerDoes(t *testing.T) {
	f := newFixture(t)
	defer f.lanes.close()
	answer := func(header http.Header, contentType, body string) reply {
		r, w := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(body)), httptest.NewRecorder()
		r.Header = header.Clone()
		r.Header.Set("Authorization", "Bearer "+f.ana)
		r.Header.Set("Content-Type", contentType)
		f.ServeHTTP(w, r)
		got := w.Result().Header
		text := strings.ReplaceAll(w.Body.String(), got.Get(ecidHeader), "")
		got.Del(ecidHeader)
		return reply{w.Code, got, text}
	}
	const version = `"io.modelcontextprotocol/protocolVersion":`
	inLanes := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			// Each part is as a good call has it, most of the time.
			part := func(name, good string, others ...string) string {
				if rapid.Uint32().Draw(t, name+" is odd")%7 != 3 {
					return good
				}
				return rapid.SampledFrom(others).Draw(t, name)
			}
			revision := rapid.SampledFrom(revisions).Draw(t, "revision")
			tool := rapid.SampledFrom([]string{"echo", "who", "nope", "broken", "panic", "=?base64?d2hv?=", ""}).Draw(t, "tool")
			meta := `"_meta":{"progressToken":1}`
			if revision == sessionless {
				meta = meta2026
			}
			body := fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q%s}`,
				part("id", `"id":7,`, ``, `"id":"x",`, `"id":null,`, `"id":1.5,`), part("method", "tools/call", "tools/list", "Tools/Call"),
				part("params", fmt.Sprintf(`,"params":{%s"arguments":%s,%s}`,
					part("name", `"name":"`+tool+`",`, ``, `"name":1,`, `"name":null,`, `"name":"echo","Name":"`+tool+`",`, `"name":"`+tool+`","name":"echo",`),
					part("arguments", `{"a":1}`, `null`, `[`),
					part("meta", meta, meta2026, `"_meta":null`, `"_meta":3`, `"_meta":{`+version+`1}`, `"_meta":{`+version+`"2025-11-25"}`,
						`"_meta":{`+version+`"2099-01-01"}`, `"_meta":{`+version+`"2026-07-28"}`, strings.ToUpper(meta2026), meta2026+`,"_meta":null`,
						strings.Replace(meta2026, "/protocolV", `\/protocol\u0056`, 1), meta2026+`,"_meta":{`+version+`null}`)),
					``, `,"params":null`, `,"params":[]`, `,"params":{}`))
			header := http.Header{}
			for _, h := range [][2]string{
				{versionHeader, part("version", revision, "", sessionless, revision+","+revision)},
				{"Mcp-Method", part("method header", "tools/call", "", "tools/list", "tools/call,tools/call")},
				{"Mcp-Name", part("name header", tool, "", "echo", "=?base64?d2hv?=", tool+","+tool)},
				{"Last-Event-Id", part("event", "", "1")},
			} {
				if h[1] != "" {
					header[h[0]] = strings.Split(h[1], ",")
				}
			}
			want, got := answer(header, avoidLanes, body), answer(header, "application/json", body)
			if diff := cmp.Diff(want, got, cmp.AllowUnexported(reply{})); diff != "" {
				t.Fatalf("%v\n%s\n%s", header, body, diff)
			}
			if header.Set("Content-Type", "application/json"); plainCall(header, []byte(body)) != nil {
				inLanes[revision]++
			}
			if header.Set("Content-Type", avoidLanes); plainCall(header, []byte(body)) != nil {
				t.Fatal("both requests took a lane")
			}
		}
	})
	if len(inLanes) != len(revisions) {
		t.Errorf("calls that took a lane: %v", inLanes)
	}
}

func TestLanesKeepCallersApartAndEndWithTheServer(t *testing.T) {
	f := newFixture(t).start()
	sessions := func() int { return len(slices.Collect(f.lanes.protocol.Sessions())) }
	var callers sync.WaitGroup
	const crowd = 2 * maxIdleLanes
	for i := range crowd {
		name := fmt.Sprint("user", i)
		token := "Bearer " + f.token(name, "sqlgate")
		callers.Go(func() {
			f.post(call("wait", "{}"), "Authorization", token).expect(t, 200, "finished")
			for range 5 {
				r := f.post(call("who", "{}"), "Authorization", token)
				r.expect(t, 200, "principal="+name+" ", r.header.Get(ecidHeader))
			}
		})
	}
	for range crowd {
		<-f.tools.started
	}
	close(f.tools.release)
	callers.Wait()
	eventually(t, "the spare lanes to close", func() bool { return sessions() == maxIdleLanes })
	f.client.CloseIdleConnections()
	f.stop()
	eventually(t, "every lane to close", func() bool { return sessions() == 0 })
}

func TestAnIdleLaneKeepsNoRequest(t *testing.T) {
	f := newFixture(t).start()
	live := func() int {
		runtime.GC()
		runtime.GC() // the second empties the pools of buffers
		return int(readMetric("/gc/heap/live:bytes"))
	}
	const size = maxBodyBytes - 100
	f.post(call("who", "{}")).expect(t, 200)
	before := live()
	f.post(call("who", `"`+strings.Repeat("x", size)+`"`)).expect(t, 200)
	eventually(t, "the request to be freed", func() bool { return live()-before < size/2 })
}
