package search_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"hubbub/hub/search"
)

// office is a small catalog of the kind a team starts with.
var office = []search.Document{
	{
		ID: "monthly-sales-report", Name: "Monthly Sales Report", Workspace: "sales",
		Description: "Totals the orders of one month by region.",
		Inputs:      []search.Input{{Name: "month"}, {Name: "recipient", Description: "Who gets the report"}},
	},
	{ID: "expenses", Name: "Expense report", Workspace: "finance", Description: "Lists unpaid claims."},
	{ID: "backup-db", Name: "Back up database", Description: "Copies the database to cold storage."},
	{ID: "restore-db", Name: "Restore database", Description: "Loads the database from a backup."},
	{
		ID: "start-web", Name: "Start web server", Description: "Starts the web server after someone stopped it.",
		Inputs: []search.Input{{Name: "host"}},
	},
	{
		ID: "restart-api", Name: "Restart API", Description: "Restarts the API, one pod at a time.", Tags: []string{"kubernetes"},
		Examples: []string{"kick the gateway", "it's not answering"},
	},
	{ID: "deploy-prod", Name: "Deploy to production", Description: "Deploys a version.", Inputs: []search.Input{{Name: "version"}}},
	{ID: "disk", Name: "Check disk usage", Description: "Shows how full each volume is.", Inputs: []search.Input{{Name: "host"}}},
	{ID: "reset-password", Name: "Reset password", Description: "Emails a person a link to choose a new password."},
	{ID: "on-call", Name: "Who is on call", Description: "Names the engineer holding the pager."},
}

func named(names ...string) []search.Document {
	docs := make([]search.Document, len(names))
	for i, name := range names {
		docs[i] = search.Document{ID: name, Name: name}
	}
	return docs
}

func ids(docs []search.Document, hits []search.Hit) []string {
	var ids []string
	for _, hit := range hits {
		ids = append(ids, docs[hit.Doc].ID)
	}
	return ids
}

// want checks the verdict, and the close hits in any order if some are given.
func want(t *testing.T, docs []search.Document, query string, verdict search.Verdict, closeIDs ...string) {
	t.Helper()
	result := search.NewIndex(docs).Search(query, 5, nil)
	got := ids(docs, result.Hits[:result.Close])
	slices.Sort(got)
	slices.Sort(closeIDs)
	if result.Verdict != verdict || closeIDs != nil && !slices.Equal(got, closeIDs) {
		t.Errorf("%q: verdict %d for %q, want %d for %q; hits %v", query, result.Verdict, got, verdict, closeIDs, result.Hits)
	}
}

func TestRanking(t *testing.T) {
	docs := append(named(
		"rotateTLSCertificate", "flush_dns_cache", "jira.issue.assign", "activedirectory audit", "GitHub stars",
		"Résumé intake", "Straßenkarte", "Перезапуск сервера", "重启数据库", "Get weather", "Shop hours",
	), search.Document{
		ID: "scale", Name: "Resize pool",
		Inputs: []search.Input{{Name: "region", Options: []string{"frankfurt", "oregon"}}},
	})
	ix := search.NewIndex(docs)
	for query, id := range map[string]string{
		"tls certificates":         "rotateTLSCertificate",
		"renew the ssl cert":       "rotateTLSCertificate",
		"certficate":               "rotateTLSCertificate",
		"flushing caches":          "flush_dns_cache",
		"dnscache":                 "flush_dns_cache",
		"cahce":                    "flush_dns_cache",
		"assign a ticket":          "jira.issue.assign",
		"active directory":         "activedirectory audit",
		"github":                   "GitHub stars",
		"resume intake":            "Résumé intake",
		"STRASSENKARTE":            "Straßenkarte",
		"перезапуск":               "Перезапуск сервера",
		"请帮我重启数据库":                 "重启数据库",
		"ｗｅａｔｈｅｒ\u00a0to\u200bday": "Get weather",
		"frankfurt":                "scale",
	} {
		if got := ids(docs, ix.Search(query, 1, nil).Hits); !slices.Equal(got, []string{id}) {
			t.Errorf("%q found %q, want %q", query, got, id)
		}
	}
	for _, query := range []string{"stop", "leather", "", "?!", "could you please", "\xff\xfe"} {
		if hits := ix.Search(query, 5, nil).Hits; len(hits) > 0 {
			t.Errorf("%q found %q, want nothing", query, ids(docs, hits))
		}
	}
}

func TestKnownWordIsNoTypo(t *testing.T) {
	docs := named("Contract list", "Contact list")
	if got := ids(docs, search.NewIndex(docs).Search("contact", 5, nil).Hits); !slices.Equal(got, []string{"Contact list"}) {
		t.Errorf("found %q", got)
	}
}

func TestRareSynonymDoesNotBeatTheTypedWord(t *testing.T) {
	docs := append(named("Reboot web", "Restart web"), grid([]string{"restart"}, systems, objects)...)
	if got := ids(docs, search.NewIndex(docs).Search("restart our web", 1, nil).Hits); !slices.Equal(got, []string{"Restart web"}) {
		t.Errorf("found %q", got)
	}
}

func TestWordInInputsStaysRare(t *testing.T) {
	docs := named("Ticket archive")
	for range 20 {
		docs = append(docs, search.Document{Name: "Chore", Inputs: []search.Input{{Name: "ticket"}}})
	}
	plain := search.NewIndex(docs).Search("ticket", 1, nil).Hits[0].Score
	for i := range docs[1:] {
		docs[1+i] = search.Document{Name: "Chore", Description: "Ticket"}
	}
	if common := search.NewIndex(docs).Search("ticket", 1, nil).Hits[0].Score; plain <= common {
		t.Errorf("scored %v beside inputs, and %v beside descriptions", plain, common)
	}
}

func TestWorkspaceAndCollection(t *testing.T) {
	docs := []search.Document{
		{ID: "sales", Name: "Budget report", Workspace: "sales"},
		{ID: "finance", Name: "Budget report", Workspace: "finance"},
		{ID: "audits", Name: "Budget report", Workspace: "legal", Collection: "audits"},
	}
	want(t, docs, "budget report", search.Several, "sales", "finance", "audits")
	want(t, docs, "run the budget report in finance", search.Certain, "finance")
	want(t, docs, "the budget report from audits", search.Certain, "audits")
	want(t, docs, "send the budget report to finance", search.Several)
}

func TestKeep(t *testing.T) {
	docs := named("Back up files", "Back up mail", "Restart API")
	result := search.NewIndex(docs).Search("run the backup job", 5, func(doc int) bool { return doc != 0 })
	if got := ids(docs, result.Hits); result.Verdict != search.Certain || !slices.Equal(got, []string{"Back up mail"}) {
		t.Errorf("verdict %d for %q, want the one permitted backup", result.Verdict, got)
	}
	if result := search.NewIndex(docs).Search("restart api", 5, func(int) bool { return false }); !reflect.DeepEqual(result, search.Result{}) {
		t.Errorf("got %v with everything refused", result)
	}
}

func TestRefusedMatchIsNotReplacedByItsNeighbour(t *testing.T) {
	ix := search.NewIndex(named("Restart payroll database", "Restart billing database"))
	if result := ix.Search("restart the payroll database", 5, func(doc int) bool { return doc == 1 }); result.Verdict == search.Certain {
		t.Errorf("went ahead with billing: %v", result)
	}
}

func TestKeepIsAskedLazily(t *testing.T) {
	ix := search.NewIndex(grid(verbs, systems, objects))
	for _, query := range []string{"drain the payroll queue", "payroll queue"} {
		asked := 0
		ix.Search(query, 3, func(int) bool { asked++; return true })
		if asked != 3 {
			t.Errorf("%q: asked about %d documents for 3 hits", query, asked)
		}
	}
}

func TestLimitDoesNotHideRivals(t *testing.T) {
	result := search.NewIndex(named("Back up files", "Back up mail")).Search("run the backup", 1, nil)
	if result.Verdict != search.Several || len(result.Hits) != 1 || result.Close != 1 {
		t.Errorf("got %+v, want Several with one hit", result)
	}
}

func TestEmptyCatalog(t *testing.T) {
	want(t, nil, "restart the api", search.Nothing)
	want(t, []search.Document{{}}, "", search.Nothing)
}

func TestOverlongQueryIsNeverCertain(t *testing.T) {
	var many strings.Builder
	for i := range 100 {
		fmt.Fprint(&many, " x", i)
	}
	want(t, office, "restart the api"+many.String(), search.Several)
	want(t, office, "restart the api"+strings.Repeat(" please", 100_000), search.Several)
}

func TestConcurrentSearchesAgree(t *testing.T) {
	ix := search.NewIndex(office)
	var wg sync.WaitGroup
	for _, query := range []string{"restart the api", "database", "sales reprot", "kick the gateway"} {
		alone := search.NewIndex(office).Search(query, 5, nil)
		wg.Go(func() {
			for range 50 {
				if got := ix.Search(query, 5, nil); !reflect.DeepEqual(got, alone) {
					t.Errorf("%q: got %v, want %v", query, got, alone)
				}
			}
		})
	}
	wg.Wait()
}

func BenchmarkSearch(b *testing.B) {
	ix := search.NewIndex(largeCatalog())
	for _, c := range []struct{ name, query string }{
		{"plain", "drain the payroll queue in oregon"},
		{"typos", "drian the payrol qeueu in oregn"},
		{"chatty", "hi, could you restart the billing database in dublin for ticket CHG-1234, since it has been slow since Monday"},
		{"off-topic", "what is a good name for a goldfish"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				ix.Search(c.query, 5, nil)
			}
		})
	}
}

func BenchmarkNewIndex(b *testing.B) {
	docs := largeCatalog()
	for b.Loop() {
		search.NewIndex(docs)
	}
}

// largeCatalog has 10,000 automations, and each word of a name is in a tenth of them.
func largeCatalog() []search.Document {
	var docs []search.Document
	for region := range strings.FieldsSeq("oregon dublin tokyo sydney mumbai paris ohio seoul milan zurich") {
		for _, doc := range grid(verbs, systems, objects) {
			// A made-up word for each gives typo correction a real vocabulary to go through.
			codename := strings.Map(func(digit rune) rune { return rune("dpqoraeilu"[digit-'0']) }, fmt.Sprintf("%05d", len(docs)*7919%100_000))
			doc.ID += "-" + region
			doc.Name += " " + region
			doc.Description += " Known as " + codename + "."
			doc.Inputs = []search.Input{{Name: "ticket", Description: "The change that allows it"}}
			docs = append(docs, doc)
		}
	}
	return docs
}
