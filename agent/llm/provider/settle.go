package provider

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"slices"

	"hubbub/agent/llm"
)

// bytesPerToken is the usual rate for English and JSON.
const bytesPerToken = 4

// settle makes an adapter's reply to r keep the promises of llm.Reply. An
// adapter names the stop reason only if it is Truncated or Refused, because
// some servers say "stop" even when they call tools.
func settle(r llm.Request, reply llm.Reply, reader string) llm.Reply {
	reply.Message.Role, reply.Sources = llm.Assistant, llm.Distinct(reply.Sources)
	written := slices.Clone(reply.Message.Calls)
	if reply.Usage.Input <= 0 {
		reply.Usage.Input = r.Size() / bytesPerToken
	}
	if reply.Usage.Output <= 0 {
		reply.Usage.Output = reply.Message.Size() / bytesPerToken
	}
	switch {
	case reply.Stop != "":
		// A call that was cut short can look whole and lack an argument.
		reply.Message.Calls = nil
	case len(reply.Message.Calls) > 0:
		reply.Stop = llm.Calling
		settleCalls(reply.Message.Calls, r.Messages)
	default:
		reply.Stop = llm.Done
	}
	switch {
	case reply.Message.Echo == nil:
	case reply.Stop == llm.Truncated || reply.Stop == llm.Refused || !slices.EqualFunc(written, reply.Message.Calls, needsNoMending):
		reply.Message.Echo = nil
	default:
		reply.Message.Echo.From = reader
	}
	return reply
}

func needsNoMending(written, settled llm.Call) bool {
	return written.ID == settled.ID && !faulty(written)
}

// settleCalls gives each call storable arguments and an id of its own: some
// servers send none, and some count from zero in every reply.
func settleCalls(calls []llm.Call, history []llm.Message) {
	for i, c := range calls {
		if c.ID == "" || slices.ContainsFunc(calls[:i], func(o llm.Call) bool { return o.ID == c.ID }) ||
			slices.ContainsFunc(history, func(m llm.Message) bool { return m.CallID == c.ID }) {
			calls[i].ID = rand.Text()[:9] // Mistral takes nothing but nine letters and digits
		}
		calls[i].Arguments = storableArguments(c)
	}
}

func storableArguments(c llm.Call) json.RawMessage {
	var out bytes.Buffer
	switch written := string(bytes.TrimSpace(c.Arguments)); {
	case written == "" || written == "null":
		return json.RawMessage("{}")
	case c.Malformed() || json.Compact(&out, c.Arguments) != nil:
		quoted, _ := json.Marshal(written) // a string always encodes
		return quoted
	}
	return out.Bytes()
}
