package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	// taskGap spreads the tasks out, so that faults find them at every stage.
	taskGap = 15 * time.Millisecond

	sentAgain = "events: redelivered for want of an acknowledgement"
	sentTwice = "events: redelivered though acknowledged"
)

var (
	shownAmount = regexp.MustCompile(`amount:? (\d+)`)
	// conclusive tells a refusal that stands from one that asks for another try.
	conclusive = regexp.MustCompile(`Too late|already|I cannot stop`)
)

// A task is one request and what people do about it. They repeat whatever was not acknowledged, and nothing else.
type task struct {
	plan
	world      *world
	ctx        context.Context
	random     *rand.Rand
	chat       *chat
	number     int
	name, desk string
	site       string
	thread     string
	run        restRun
	upsets     int

	mu     sync.Mutex
	acts   []act
	status string
}

// begin starts a task once a desk is free.
func (w *world) begin(p plan) *task {
	w.sleep(taskGap)
	n, seat := len(w.tasks), <-w.freeDesks
	k := &task{plan: p, world: w, number: n, name: fmt.Sprint("t", n), desk: desk(seat)}
	k.random = dice(k.name)
	k.chat = w.chats[k.random.IntN(len(w.chats))]
	if scripts[p.automation].locked {
		k.site = fmt.Sprint("site", n/len(mix)/2) // neighbours contend for it
	}
	w.tasks = append(w.tasks, k)
	w.working.Go(func() {
		var cancel context.CancelFunc
		k.ctx, cancel = context.WithTimeout(w.t.Context(), *patience)
		defer cancel()
		before := w.upsets()
		k.carryOut()
		k.upsets = w.upsets() - before
		w.freeDesks <- seat
	})
	return k
}

func (k *task) carryOut() {
	if k.overREST {
		k.world.tally.add("tasks: over REST")
		k.askOverREST()
		defer k.readStatus()
	} else {
		k.world.tally.add("tasks: on " + k.chat.name())
		k.ask()
	}
	if card, found := k.awaitButton(approve); found {
		k.race(card)
		k.approveRevision(card)
	}
	await(k.ctx, func() bool {
		shown := k.chat.about(k.name)
		return slices.ContainsFunc(shown, isReport) && !slices.ContainsFunc(shown, message.live)
	})
}

func (k *task) ask() {
	amount := strconv.Itoa(amountOf(k.number))
	request := fmt.Sprintf("run %s task=%s", k.automation, k.name)
	if k.site != "" {
		request += " site=" + k.site
	}
	if !k.vague {
		k.say(request + " amount=" + amount)
		return
	}
	k.say(request + " " + vaguely)
	if card, _ := k.awaitButton(approve, "Fill in"); card.has(approve) {
		k.world.tally.add("model: filled a value")
	} else {
		k.world.tally.add("model: done without")
		k.say(amount)
	}
}

func (k *task) say(text string) {
	thread, redeliver, err := k.chat.say(k.desk, k.thread, text)
	k.thread = thread
	k.chat.claim(k.name, thread)
	if err != nil && sleep(k.ctx, 100*time.Millisecond) {
		await(k.ctx, func() bool {
			k.world.tally.add(sentAgain)
			return redeliver() == nil
		})
	}
	if delay := upTo(k.random, 2*time.Second); k.random.IntN(5) == 0 {
		k.world.working.Go(func() {
			if k.world.sleep(delay) && redeliver() == nil {
				k.world.tally.add(sentTwice)
			}
		})
	}
}

// awaitButton returns the latest message with one of these buttons, unless the run is reported first.
func (k *task) awaitButton(labels ...string) (card message, found bool) {
	await(k.ctx, func() bool {
		shown := k.chat.about(k.name)
		for _, m := range shown {
			if slices.ContainsFunc(labels, m.has) {
				card, found = m, true
			}
		}
		return found || slices.ContainsFunc(shown, isReport)
	})
	return card, found
}

// race gets every move ready, and then lets them all go.
func (k *task) race(card message) {
	var racing sync.WaitGroup
	start := make(chan struct{})
	for i, m := range k.moves {
		a := act{who: approver(k.number + i), verb: m.verb, amount: amountIn(card.text), requester: m.requester}
		if m.requester {
			a.who = k.desk
		}
		if m.verb == edit {
			a.amount += (i + 1) * 1_000_000
		}
		try, delay := k.prepare(a, card), m.after+upTo(k.random, m.within)
		racing.Go(func() {
			if <-start; try != nil && sleep(k.ctx, delay) && (a.verb != stop || k.awaitHang()) {
				k.insist(a, try)
			}
		})
	}
	close(start)
	racing.Wait()
}

func (k *task) awaitHang() bool {
	return await(k.ctx, func() bool {
		return len(k.world.target.callsFor(k.name)) > 0 || slices.ContainsFunc(k.chat.about(k.name), isReport)
	})
}

// approveRevision has a new card approved, if the requester's edit has won its race.
func (k *task) approveRevision(old message) {
	if !slices.Contains(k.moves, revises) || !await(k.ctx, func() bool { return !old.current().live() }) {
		return
	}
	if card, found := k.awaitButton(approve); found {
		a := act{who: approver(k.number + len(k.moves)), verb: approve, amount: amountIn(card.text)}
		k.insist(a, k.prepare(a, card))
	}
}

// A try does an act once, and says how the bot answered.
type try func() (answer, string)

// insist notes every try, until one has an answer that stands.
func (k *task) insist(a act, once try) {
	await(k.ctx, func() bool {
		a.at = time.Now()
		a.answer, a.words = once()
		a.answeredAt = time.Now()
		k.world.tally.add("decisions: " + string(a.answer))
		k.mu.Lock()
		defer k.mu.Unlock()
		k.acts = append(k.acts, a)
		return a.answer == accepted || a.answer == heard || conclusive.MatchString(a.words)
	})
}

// prepare returns nil if the chance has passed.
func (k *task) prepare(a act, card message) try {
	switch {
	case k.overREST:
		return k.overRESTTry(a)
	case a.verb == edit:
		return k.openForm(a, card)
	case a.verb == stop:
		return func() (answer, string) {
			status, found := k.awaitButton(stop)
			if !found {
				return refused, "Too late: there is nothing to stop."
			}
			return k.click(a, status)
		}
	}
	return func() (answer, string) { return k.click(a, card) }
}

func (k *task) click(a act, card message) (answer, string) {
	got, words := k.answerTo(a.who, func() (string, error) { return "", card.click(a.who, a.verb) })
	if got == accepted && !k.chat.answersClicks() {
		got = heard
	}
	return got, words
}

func (k *task) openForm(a act, card message) try {
	var f form
	isOpen := func() bool {
		f = k.chat.form(a.who)
		return f.task == k.name
	}
	await(k.ctx, func() bool {
		return !card.current().live() || card.click(a.who, edit) == nil && k.world.await(time.Second, isOpen)
	})
	if f.task != k.name {
		return nil
	}
	return func() (answer, string) {
		return k.answerTo(a.who, func() (string, error) { return f.submit(strconv.Itoa(a.amount)) })
	}
}

// answerTo reads a refusal from a form's objection, or from a notice that came with the acknowledgement.
func (k *task) answerTo(person string, send func() (objection string, err error)) (answer, string) {
	notices := func() (texts []string) {
		for _, m := range k.chat.about(k.name) {
			if k.chat.answersClicks() && m.onlyFor == k.chat.account(person) {
				texts = append(texts, m.text)
			}
		}
		return texts
	}
	before := len(notices())
	words, err := send()
	if err != nil {
		return unanswered, err.Error()
	}
	switch words += strings.Join(notices()[before:], " "); {
	case strings.Contains(words, "Unless the card changes"): // the bot cannot tell either
		return unanswered, words
	case words != "":
		return refused, words
	}
	return accepted, ""
}

func (k *task) gather() evidence {
	e := evidence{
		task: k.name, automation: k.automation, platform: k.chat.name(), lock: k.site,
		acts: k.acts, calls: k.world.target.callsFor(k.name), status: k.status, upsets: k.upsets,
	}
	e.messages = slices.DeleteFunc(k.chat.about(k.name), func(m message) bool { return m.onlyFor != "" && !m.live() })
	return e
}

func amountIn(text string) (amount int) {
	if found := shownAmount.FindStringSubmatch(text); found != nil {
		amount, _ = strconv.Atoi(found[1])
	}
	return amount
}
