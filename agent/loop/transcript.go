package loop

import (
	"fmt"
	"slices"
	"strings"

	"hubbub/agent/llm"
	"hubbub/hub/action"
	"hubbub/hub/data"
)

const (
	maxResultBytes = 32 << 10 // of one tool result, as the model reads it

	// These bound what is kept for a follow-up.
	maxTranscriptBytes = 64 << 10
	maxKeptResultBytes = 2 << 10
	maxKeptTextBytes   = 16 << 10
)

// resultText words an outcome for the model. All that the tool said is one line
// of JSON after the label, so it cannot pass for a note of ours.
func resultText(outcome action.Outcome) string {
	var note string
	if outcome.Edited != nil {
		note = fmt.Sprintf(editedNote, clip(data.JSON(outcome.Edited), maxResultBytes))
	}
	said := data.JSON(outcome.Output)
	if outcome.Failure != nil {
		said = data.JSON(struct {
			Error  error       `json:"error"`
			Output data.Object `json:"output,omitempty"`
		}{outcome.Failure, outcome.Output})
	}
	return note + dataLabel + clip(said, maxResultBytes)
}

// keepsake shortens a conversation for a later run: the goal, and as many of
// the newest messages as fit without parting a call from its result.
func keepsake(goal string, messages []llm.Message) []llm.Message {
	kept := make([]llm.Message, len(messages))
	start, size := len(messages), 0
	for i, m := range slices.Backward(messages) {
		limit := maxKeptTextBytes
		if m.Role == llm.ToolResult {
			limit = maxKeptResultBytes
		}
		m.Text, m.Echo, m.Research, m.Files = clip(m.Text, limit), nil, nil, nil
		if size += m.Size(); size > maxTranscriptBytes {
			return append([]llm.Message{{Role: llm.User, Text: clip(goal, maxKeptTextBytes) + gapNote}}, kept[start:]...)
		}
		if kept[i] = m; m.Role != llm.ToolResult {
			start = i
		}
	}
	return kept
}

// clip shortens text, and says that it did.
func clip(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return fmt.Sprintf("%s… [cut: %d more bytes]", prefix(text, maxBytes), len(text)-maxBytes)
}

func prefix(text string, bytes int) string { return strings.ToValidUTF8(text[:bytes], "") }
