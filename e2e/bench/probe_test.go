package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// Slots stand in requests and expectations for numbers that change with each
// call. A number is as wide as its slot, so it is written in place.
const (
	keySlot    = "<key_>"      // picked at random
	lastSlot   = "<last>"      // the key 999 after it
	serialSlot = "<serial___>" // never repeated

	firstKey    = 100_000
	firstSerial = 10_000_000_000
)

// template is a text with slots.
type template struct {
	text  []byte
	slots [3][]int // the offsets of each kind
}

func newTemplate(text string) template {
	t := template{text: []byte(text)}
	for kind, slot := range []string{keySlot, lastSlot, serialSlot} {
		for at := range len(text) {
			if strings.HasPrefix(text[at:], slot) {
				t.slots[kind] = append(t.slots[kind], at)
			}
		}
	}
	return t
}

// fill returns the text, which holds until the next fill.
func (t *template) fill(key, serial int64) []byte {
	for kind, n := range [3]int64{key, key + 999, serial} {
		for _, at := range t.slots[kind] {
			strconv.AppendInt(t.text[:at], n, 10)
		}
	}
	return t.text
}

// call is a tool and its arguments, in JSON. With no tool it is tools/list.
type call struct{ tool, args string }

// expect is what a reply must hold. It is looked for in the bytes as they
// came, so it costs little, and the same whether they are JSON or an event stream.
type expect struct {
	words []string // each of these, with its slots filled
	// mark, if set, occurs count times, or up to spare more.
	mark         string
	count, spare int
}

// checker is an [expect] made ready for one caller.
type checker struct {
	expect
	templates []template
	markBytes []byte
}

func (e expect) checker() checker {
	c := checker{expect: e, markBytes: []byte(e.mark)}
	for _, word := range e.words {
		c.templates = append(c.templates, newTemplate(word))
	}
	return c
}

func (c *checker) check(reply []byte, key, serial int64) error {
	for i := range c.templates {
		if word := c.templates[i].fill(key, serial); !bytes.Contains(reply, word) {
			return fmt.Errorf("the reply lacks %q: %.600s", word, reply)
		}
	}
	if c.mark == "" {
		return nil
	}
	if n := bytes.Count(reply, c.markBytes); n < c.count || n > c.count+c.spare {
		return fmt.Errorf("the reply has %q %d times, not %d: %.600s", c.mark, n, c.count, reply)
	}
	return nil
}

// modelText decodes a reply that must be a success, and returns what a model
// would be given: a result's text blocks, or a list's tools.
func modelText(t *testing.T, reply []byte) string {
	t.Helper()
	if !bytes.HasPrefix(reply, []byte("{")) {
		_, reply, _ = bytes.Cut(reply, []byte("data: "))
	}
	var message struct {
		Result *struct {
			IsError bool
			Content []struct{ Text string }
			Tools   json.RawMessage
		}
	}
	if err := json.Unmarshal(reply, &message); err != nil || message.Result == nil || message.Result.IsError {
		t.Fatalf("not a successful result (%v): %.600s", err, reply)
	}
	text := bytes.NewBuffer(message.Result.Tools)
	for _, block := range message.Result.Content {
		text.WriteString(block.Text)
	}
	return text.String()
}

func TestWrongRepliesAreCaught(t *testing.T) {
	c := expect{words: []string{"sku-" + keySlot, "sku-" + lastSlot}, mark: "sku-", count: 2}.checker()
	for reply, right := range map[string]bool{
		"sku-100005 sku-101004":            true,
		"sku-100006 sku-101004":            false,
		"sku-100005 sku-101003":            false,
		"sku-100005 sku-100006 sku-101004": false,
		`{"isError":true}`:                 false,
	} {
		if err := c.check([]byte(reply), firstKey+5, firstSerial); (err == nil) != right {
			t.Errorf("%s: got %v", reply, err)
		}
	}
}
