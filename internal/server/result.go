package server

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// The SDK's types encode through nested MarshalJSON methods, and encoding/json
// scans the output of each again, byte by byte: three times for a result's text,
// which on 1,000 rows costs more than the query. The types here avoid the scans.

// textResult has the JSON form of an [mcp.CallToolResult] that holds only text.
type textResult struct {
	mcp.ResultBase
	Content           []textBlock `json:"content"`
	StructuredContent any         `json:"structuredContent,omitempty"`
	IsError           bool        `json:"isError,omitempty"`
	ResultType        string      `json:"resultType,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// flatten returns nil if r holds more than plain text. The revision decides if it is typed.
func flatten(r *mcp.CallToolResult, typed bool) *textResult {
	if r.Meta != nil {
		return nil
	}
	flat := &textResult{Content: make([]textBlock, len(r.Content)), StructuredContent: r.StructuredContent, IsError: r.IsError}
	for i, block := range r.Content {
		text, ok := block.(*mcp.TextContent)
		if !ok || text.Meta != nil || text.Annotations != nil {
			return nil
		}
		flat.Content[i] = textBlock{"text", text.Text}
	}
	if typed {
		flat.ResultType = "complete"
	}
	return flat
}

// standIn goes through the SDK in the place of a textResult, and [splice] swaps them.
type standIn struct {
	mcp.ResultBase
	StandIn bool `json:"standIn"`
}

const standInMember = `"standIn":true`

// splice writes the SDK's reply with the members of result in the place of standIn's.
func splice(out *bytes.Buffer, reply []byte, result *textResult) error {
	at := bytes.LastIndex(reply, []byte(standInMember))
	if at < 1 {
		out.Write(reply)
		return nil
	}
	// The result's opening brace takes the place of the byte before the member, and its end is cut.
	out.Write(reply[:at-1])
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return err
	}
	out.Bytes()[at-1] = reply[at-1]
	out.Truncate(out.Len() - len("}\n"))
	out.Write(reply[at+len(standInMember):])
	return nil
}
