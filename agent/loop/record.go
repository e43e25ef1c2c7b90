package loop

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxRecordedBytes = 8 << 10 // of one tool's output
	maxLineBytes     = 200
	// pieceVersion is that of every built-in tool and OpenAPI operation, which have none of their own.
	pieceVersion = "1.0.0"
)

// The states of the agent, and of each of its calls.
const (
	inProgress = "IN_PROGRESS"
	completed  = "COMPLETED"
	failed     = "FAILED"
)

// A kind of entry. Those that are in the trace go by these names there.
type kind string

const (
	prompted kind = "prompt"
	thought  kind = "think"
	called   kind = "tool"
	observed kind = "observe"
	resolved kind = "result"
)

type callType string

const (
	piece callType = "PIECE"
	flow  callType = "FLOW"
	mcp   callType = "MCP"
)

func typeOf(tool action.Tool) callType {
	switch {
	case tool.Automation:
		return flow
	case tool.MCP:
		return mcp
	}
	return piece
}

// An entry is one thing that happened, and the totals at that time.
type entry struct {
	Kind       kind      `json:"kind"`
	Text       string    `json:"text,omitempty"`
	Call       *toolCall `json:"call,omitempty"`
	Iterations int       `json:"iterations"`
	Tokens     int       `json:"tokens"`
}

// toolCall is a call as the timeline gives it.
type toolCall struct {
	Name         string      `json:"toolName"`
	ID           string      `json:"toolCallId"`
	Type         callType    `json:"toolCallType"`
	Status       string      `json:"status"`
	Input        data.Object `json:"input"`
	Output       data.Object `json:"output"`
	Start        time.Time   `json:"startTime,omitzero"`
	End          time.Time   `json:"endTime,omitzero"`
	PieceName    string      `json:"pieceName,omitempty"`
	PieceVersion string      `json:"pieceVersion,omitempty"`
	ActionName   string      `json:"actionName,omitempty"`
}

func (o offer) begin(id string, input data.Object) *toolCall {
	call := &toolCall{Name: o.Tool, ID: id, Type: o.Type, Status: inProgress, Input: input, Start: time.Now().UTC()}
	if o.Type == piece {
		family, name, _ := strings.Cut(o.Tool, ".")
		call.PieceName, call.PieceVersion, call.ActionName = cmp.Or(o.Family, family), pieceVersion, cmp.Or(name, family)
	}
	return call
}

func (c *toolCall) end(outcome action.Outcome) {
	c.Status, c.Output, c.Start, c.End = completed, outcome.Output, outcome.StartedAt.UTC(), outcome.EndedAt.UTC()
	if text := data.JSON(outcome.Output); len(text) > maxRecordedBytes {
		c.Output = data.Object{"truncated": true, "excerpt": clip(text, maxRecordedBytes)}
	}
	if outcome.Failure != nil {
		c.Status, c.Output = failed, object(map[string]any{"error": outcome.Failure, "output": c.Output})
	}
	if outcome.Edited != nil {
		c.Input = outcome.Edited
	}
}

var callVerbs = map[string]string{inProgress: "Calling ", completed: "Called ", failed: "Could not complete "}

// line is the entry in the status message.
func (e entry) line() string {
	text := e.Text
	if e.Call != nil {
		text = callVerbs[e.Call.Status] + e.Call.Name
	}
	if text = strings.Join(strings.Fields(text), " "); len(text) > maxLineBytes {
		return prefix(text, maxLineBytes) + "…"
	}
	return text
}

// record is the one account of the agent's work.
type record struct {
	entries []entry
	// shown counts the entries that have been published as they now stand,
	// whether by this run of the step or by an earlier one.
	shown int
	// live is set once the replay has caught up with the journal.
	live bool
}

// replayed notes an answer from the journal. The run that wrote it had
// published the first n entries before it asked.
func (r *record) replayed(n int) {
	if !r.live {
		r.shown = n
	}
}

// rewind takes back the nth entry, whose call is to be made when the step goes on.
func (r *record) rewind(n int) { r.entries, r.shown, r.live = r.entries[:n], min(r.shown, n), false }

// publish ends the replay, and shows what people have not seen.
func (r *record) publish(host action.Host) error {
	for r.live = true; r.shown < len(r.entries); r.shown++ {
		e := r.entries[r.shown]
		if err := host.Publish(r.shown, e.line(), object(e)); err != nil {
			return err
		}
	}
	return nil
}

// fold is the output of an agent that is still at work.
func fold(published []data.Object) data.Object {
	entries := make([]entry, len(published))
	for i, p := range published {
		_ = json.Unmarshal([]byte(data.JSON(p)), &entries[i]) // it was encoded from an entry
	}
	return view(entries)
}

// view lays the record out as the action's output.
func view(entries []entry) data.Object {
	output := data.Object{
		"status": inProgress, "prompt": "", "result": "", "structuredOutput": nil, "sources": []any{},
		"limitReached": false, "limit": nil, "iterations": 0, "tokensUsed": 0,
	}
	steps, trace, tools := []any{}, []any{}, []any{}
	for _, e := range entries {
		output["iterations"], output["tokensUsed"] = e.Iterations, e.Tokens
		if e.Call != nil {
			step := map[string]any(object(e.Call))
			step["type"] = "TOOL_CALL"
			steps, tools = append(steps, step), append(tools, e.Call.Name)
			trace = append(trace, map[string]any{"type": string(called), "name": e.Call.Name, "input": step["input"]})
			if e.Call.Status != inProgress {
				trace = append(trace, map[string]any{"type": string(observed), "content": data.JSON(e.Call.Output)})
			}
			continue
		}
		steps = append(steps, map[string]any{"type": "MARKDOWN", "markdown": e.Text})
		if e.Kind == prompted || e.Kind == resolved {
			output[string(e.Kind)] = e.Text
		}
		if e.Kind != prompted {
			trace = append(trace, map[string]any{"type": string(e.Kind), "content": e.Text})
		}
	}
	output["steps"], output["trace"], output["toolsCalled"] = steps, trace, tools
	return output
}

// object returns a struct as users' JSON.
func object(value any) (o data.Object) {
	_ = json.Unmarshal([]byte(data.JSON(value)), &o) // all that is given here encodes as an object
	return o
}
