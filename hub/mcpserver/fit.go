package mcpserver

import (
	"fmt"
	"strings"

	"hubbub/hub/data"
	"hubbub/hub/wire"
)

// A result goes into a model's context, so it is cut to these counts.
const (
	maxFound        = 10
	maxListed       = 20
	maxApprovals    = 5
	maxOptions      = 200
	maxOptionsFound = 20
)

// And to these sizes, in bytes.
const (
	maxValues       = 2 << 10
	maxValuesListed = 512
	maxReport       = 8 << 10
	maxOutputs      = 24 << 10 // of all steps together
	maxResult       = 512 << 10
)

func fitRun(r *wire.Run) {
	fitSummary(&r.Summary, maxValues)
	r.Approvals = r.Approvals[max(len(r.Approvals)-maxApprovals, 0):]
	for i := range r.Approvals {
		fitApproval(&r.Approvals[i], maxValuesListed)
	}
	room := maxOutputs
	for i := range r.Steps { // what a short output leaves goes to the later steps
		r.Steps[i].Output = excerpt(r.Steps[i].Output, max(room, 0)/(len(r.Steps)-i))
		room -= len(data.JSON(r.Steps[i].Output))
	}
	if r.Report != nil {
		r.Report = new(clip(*r.Report, maxReport))
	}
}

func fitSummary(r *wire.Summary, room int) {
	r.Inputs = excerpt(r.Inputs, room)
	if r.PendingApproval != nil {
		fitApproval(r.PendingApproval, room)
	}
	if r.Error != nil {
		r.Error = new(*r.Error)
		r.Error.Message = clip(r.Error.Message, room)
	}
}

func fitApproval(a *wire.Approval, room int) {
	a.Input, a.Show, a.Comment = excerpt(a.Input, room), clip(a.Show, room), clip(a.Comment, room)
}

// fitOptions returns a sentence for each list of options that it has cut.
func fitOptions(a wire.Automation, most int) (cuts string) {
	for i, in := range a.Inputs {
		if len(in.Options) > most {
			a.Inputs[i].Options = in.Options[:most]
			cuts += fmt.Sprintf(" Only %d of the %d options of %s in %s are shown.", most, len(in.Options), in.Name, a.ID)
		}
	}
	return cuts
}

// excerpt replaces an object that is too large with the start of its JSON.
func excerpt(o data.Object, room int) data.Object {
	text := data.JSON(o)
	if len(o) == 0 || len(text) <= room {
		return o
	}
	return data.Object{"truncated": true, "excerpt": clip(text, room)}
}

func clip(text string, room int) string {
	if len(text) <= room {
		return text
	}
	return fmt.Sprintf("%s… (cut from %d bytes)", strings.ToValidUTF8(text[:room], ""), len(text))
}
