package teams

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"strings"

	"hubbub/bot"
	"hubbub/conversation"
)

// A form opens as a dialog, the one thing that Teams shows to the clicker alone wherever they are.
// A card in answer to Action.Execute would take the shared card's place, perhaps for everyone,
// and the next edit would wipe what had been typed. A personal message needs the app installed
// for that person, and takes them away from the thread.
const (
	openDialog   = "task/fetch"
	submitDialog = "task/submit"
)

// opensDialog picks the buttons that must say beforehand that a form may follow.
func opensDialog(action conversation.Action) bool {
	return action == conversation.Fill || action == conversation.Edit || action == conversation.Reject
}

// data is a button's own values, with the inputs of its card merged in.
type data map[string]any

func (d data) text(key string) string {
	text, _ := d[key].(string)
	return text
}

func (act *activity) data() data {
	var execute struct{ Action struct{ Data data } }
	var dialog struct{ Data data }
	var submit data
	// A value of another shape leaves the data empty, which press turns down.
	switch act.Name {
	case "":
		_ = json.Unmarshal(act.Value, &submit)
		return submit
	case openDialog, submitDialog:
		_ = json.Unmarshal(act.Value, &dialog)
		return dialog.Data
	}
	_ = json.Unmarshal(act.Value, &execute)
	return execute.Action.Data
}

// outcome is what a click should show its clicker. With Errors, Form is the one that was sent.
type outcome struct {
	conversation.Response
	page *conversation.Card // of a file, to replace the card that was clicked
}

func notice(text string) outcome { return outcome{Notice: text} }

func trouble(err error) outcome {
	slog.Warn("could not answer a click in Teams", "error", err)
	if refusal, ok := errors.AsType[*bot.Refused](err); ok {
		return notice(refusal.Reason)
	}
	return outcome{Notice: "That did not work. Try again shortly.", Unsaved: true}
}

func (h *handler) press(ctx context.Context, act *activity) outcome {
	d := act.data()
	click := conversation.Click{
		From: prefix + act.sender(), Key: h.key(act.thread()),
		Action: conversation.Action(d.text("action")), Ref: d.text("ref"),
	}
	switch {
	case act.sender() == "":
		return notice("Teams does not say who you are. Sign in with a work account first.")
	case click.Action == "" || click.Ref == "":
		return notice("I do not know that button.")
	case click.Action == turnPage:
		return h.turnPage(ctx, click.Ref)
	case click.Action == sendFile:
		return h.sendFile(ctx, act.sender(), click.Ref)
	}
	form, isForm, err := load[conversation.Form](ctx, h.store, formKey(act.sender(), click.Action, click.Ref))
	switch {
	case err != nil:
		return trouble(err)
	case isForm:
		click.Values = fillIn(&form, d)
	case act.Name == submitDialog:
		return notice("This form has expired. Open it again.")
	}
	response := h.sink.Press(ctx, click)
	if response.Notice != "" && len(form.Fields) > 0 {
		// On its own, a notice would close the dialog and lose what was typed.
		response = conversation.Response{Errors: map[string]string{form.Fields[0].Name: response.Notice}, Unsaved: response.Unsaved}
	}
	if response.Form != nil {
		if err := h.keepForm(ctx, act.sender(), *response.Form); err != nil {
			return trouble(err)
		}
	} else if len(response.Errors) > 0 && isForm {
		response.Form = &form
	}
	return outcome{Response: response}
}

type dialogAnswer struct {
	Task dialogStep `json:"task"`
}

type dialogStep struct {
	Type  string `json:"type"`
	Value any    `json:"value"`
}

type dialog struct {
	Title string     `json:"title"`
	Width string     `json:"width"`
	Card  attachment `json:"card"`
}

// answerInDialog returns nil to close the dialog.
func (h *handler) answerInDialog(ctx context.Context, act *activity) any {
	switch o := h.press(ctx, act); {
	case o.Form != nil:
		return dialogAnswer{dialogStep{"continue", dialog{o.Form.Title, "medium", drawForm(*o.Form, o.Errors).attachment()}}}
	case o.words() != "":
		return dialogAnswer{dialogStep{"message", o.words()}}
	}
	return nil
}

type cardAnswer struct {
	StatusCode int    `json:"statusCode"`
	Type       string `json:"type"`
	Value      any    `json:"value"`
}

// answerOnCard answers Action.Execute. A shared card changes only through Edit.
func (h *handler) answerOnCard(ctx context.Context, act *activity) cardAnswer {
	o := h.press(ctx, act)
	if o.page != nil {
		return cardAnswer{http.StatusOK, cardType, draw(*o.page, nil)}
	}
	if o.needsDialog() {
		o = notice("I have sent you a form in our personal chat.")
		if err := h.tell(ctx, act.sender(), formOffer(act)); err != nil {
			o = trouble(err)
		}
	}
	return cardAnswer{http.StatusOK, "application/vnd.microsoft.activity.message", o.words()}
}

// answerByMessage answers Action.Submit, whose HTTP response shows only whether it failed.
func (h *handler) answerByMessage(ctx context.Context, act *activity) error {
	var err error
	o := h.press(ctx, act)
	switch {
	case o.page != nil:
		err = h.Edit(ctx, messageID(act.thread(), act.ReplyToID), bot.Outgoing{Card: *o.page})
	case o.needsDialog():
		err = h.tell(ctx, act.sender(), formOffer(act))
	case o.words() != "" && act.sender() != "":
		err = h.tell(ctx, act.sender(), draw(conversation.Card{Text: o.words()}, nil))
	}
	if err != nil {
		slog.Warn("could not answer a click in Teams", "error", err)
	}
	if o.Unsaved {
		return errors.New("a click was not stored")
	}
	return nil
}

func (o outcome) needsDialog() bool { return o.Form != nil && len(o.Errors) == 0 }

// words is the outcome where no form can be shown.
func (o outcome) words() string {
	lines := []string{o.Notice}
	for _, field := range slices.Sorted(maps.Keys(o.Errors)) {
		lines = append(lines, field+": "+o.Errors[field])
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// formOffer repeats a button that called for a form as one that can open a dialog.
func formOffer(act *activity) adaptiveCard {
	d := act.data()
	button := conversation.Button{Label: "Open the form", Action: conversation.Action(d.text("action")), Ref: d.text("ref")}
	card := draw(conversation.Card{Text: "I need a few details from you."}, nil)
	card.Body = append(card.Body, element{Type: "ActionSet", Actions: []action{dialogAction(button)}})
	return card
}
