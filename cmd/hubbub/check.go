package main

import (
	"context"
	"errors"
	"fmt"

	"hubbub/cmd/hubbub/app"
	"hubbub/hub/catalog"
	"hubbub/hub/yamlfile"
)

type checkCommand struct {
	Live bool `help:"Also try the database, and each token, provider and connection."`
}

func (c checkCommand) Run(ctx context.Context, g globals) error {
	setup, faults := app.Load(g.Config, nil)
	if setup.Config != nil {
		faults = setup.Shorten(append(faults, setup.Advise(g.Config, setup.Catalog, setup.World.Actions)...)).Folded()
	}
	if len(faults) > 0 {
		fmt.Println(faults.Error())
	}
	if errs, ok := errors.AsType[yamlfile.Faults](faults.Err()); ok {
		return fmt.Errorf("%s to mend", count(len(errs), "fault"))
	}
	fmt.Printf("The config and %s are valid, with %s.\n", count(len(setup.Catalog.List(catalog.Everything)), "automation"), count(len(faults), "warning"))
	if !c.Live {
		return nil
	}
	failures := 0
	for _, trial := range setup.TryServices(ctx) {
		outcome := "ok"
		if trial.Err != nil && trial.Minor {
			outcome = "warning: " + trial.Err.Error()
		} else if trial.Err != nil {
			outcome = trial.Err.Error()
			failures++
		}
		fmt.Printf("%s: %s\n", trial.Service, setup.Masker().Text(outcome))
		for _, tool := range trial.Tools {
			fmt.Printf("  %s (%s)\n", tool.Name, tool.Risk)
		}
	}
	if failures > 0 {
		return fmt.Errorf("%s failed", count(failures, "live check"))
	}
	return nil
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
