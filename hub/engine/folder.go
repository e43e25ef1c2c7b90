package engine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"hubbub/guardrails"
	"hubbub/hub/data"
	"hubbub/hub/run"
	"hubbub/hub/spec"
	"hubbub/store"
)

// discardJob deletes the stored files of the run whose id is its key.
const discardJob = "discard"

// luggage is the folders that travel with a run in a cluster: its own, and those
// of the runs above it, whose files it may have been handed.
type luggage struct {
	ids   []string
	local *strings.Replacer
}

// prepareFolders puts in place the files that an attempt may use.
func (s *stint) prepareFolders(ctx context.Context, r *run.Run, a *spec.Automation) (err error) {
	if s.Clustered {
		if s.luggage, err = s.unpack(ctx, r, a); err != nil {
			return err
		}
	}
	if _, err := os.Stat(s.folders.Path(r.ID)); err == nil || !a.UsesScratch {
		return nil
	}
	return s.createFolder(ctx, r, a)
}

func (e *Engine) unpack(ctx context.Context, r *run.Run, a *spec.Automation) (l luggage, err error) {
	for tx := store.Begin(ctx, e.Store); !r.Status.Ended(); {
		if a.UsesScratch {
			l.ids = append(l.ids, r.ID)
			if err := e.folders.Restore(ctx, r.ID); err != nil {
				return l, guardrails.Errorf(guardrails.Internal, "The files in run.dir could not be brought to this node: %v.", err)
			}
		}
		if r.Lineage == nil {
			break
		}
		if r, a, err = e.Load(tx, r.Lineage.Parent); err != nil {
			return l, err
		}
	}
	if l.ids != nil {
		l.local, err = e.folders.Localiser(ctx, l.ids)
	}
	return l, err
}

// run calls the action. In a cluster it gets this node's paths, and what it
// leaves in the folders is stored before anything can record its result.
func (at *attempt) run(ctx context.Context) (err error) {
	h, ofRun := at.call.Host.(*host)
	if !ofRun || h.luggage.ids == nil {
		at.result, err = at.action.Run(ctx, at.call)
		return err
	}
	at.call.With = at.call.With.Rewrite(func(leaf data.Leaf) any {
		if text, ok := leaf.Value.(string); ok {
			return h.luggage.local.Replace(text)
		}
		return leaf.Value
	})
	at.result, err = at.action.Run(ctx, at.call)
	for _, id := range h.luggage.ids {
		at.unsaved = cmp.Or(at.unsaved, h.pack(id))
	}
	return err
}

// pack outlasts a stop or a time-out, as the cleanup needs the files, and waits for the store.
func (s *stint) pack(id string) *guardrails.Error {
	for failures := 1; ; failures++ {
		err := s.folders.Save(store.Outlast(s.shutdown), id)
		if refusal, ok := guardrails.AsError(err); ok || err == nil {
			return refusal
		} else if s.shutdown.Err() != nil {
			return guardrails.Errorf(guardrails.OutcomeUnknown, "hubbub went down before the files in run.dir were stored: %v.", err)
		}
		slog.Error("a run's files could not be saved", "run", id, "error", err)
		time.Sleep(outagePause(failures))
	}
}

// homeOf returns the folder that an automation's file is in today. A run's stored
// definition may give an earlier one, or another node's.
func (e *Engine) homeOf(a *spec.Automation) string {
	return filepath.Dir(cmp.Or(e.Catalog.Get(a.ID), a).Source.Path)
}

// dropFolder deletes a run's files once tx has committed. Other nodes sweep up their own copies.
func (e *Engine) dropFolder(tx *store.Tx, id string, stored bool) {
	if stored {
		tx.Wake(discardJob, id, time.Now())
	}
	tx.AfterCommit(func() {
		if err := e.folders.Remove(id); err != nil {
			slog.Warn("a run's folder could not be removed", "run", id, "error", err)
		}
	})
}

func (e *Engine) discard(ctx context.Context, job store.Job) (time.Time, error) {
	return time.Time{}, e.folders.Discard(ctx, job.Key)
}

// sweepFolders removes this node's folders of runs that have ended elsewhere, until ctx ends.
func (e *Engine) sweepFolders(ctx context.Context) {
	for ticks := time.Tick(time.Minute); ; {
		if err := e.folders.Sweep(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrFenced) {
			slog.Warn("the folders of ended runs could not all be removed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}
