package search_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"hubbub/hub/search"
)

func TestCertain(t *testing.T) {
	for id, queries := range map[string][]string{
		"monthly-sales-report": {
			"Send the monthly sales report", "Send the March sales report to finance", "SEND THE MONTHLY SALES REPORT",
			"could you email last month's sales report to ana@example.com?", "I need the sales report for March",
			"sales report", "generate the montly sales reprot", "hey, get me the sales report for 2026-03 please",
			"March sales report", "send the sales report to finance",
		},
		"backup-db": {
			"Run the backup job", "back the database up", "take a backup of the db", "kick off a backup",
			"start the backup job", "create a database backup", "start the backup",
		},
		"start-web": {"start the web server", "start the webserver on web-3", "boot the web server, we deploy at noon"},
		"restart-api": {
			"restart the API", "bounce the api", "reboot the API please", "restart the api, it is not responding",
			"I don’t know why it hangs, so restart the API", "Kick the gateway!", "It’s not answering", "please kick the gateway",
			"the api is down, restart it", "restart the api, the old pod is not needed",
		},
		"deploy-prod": {"ship v1.4.2 to prod", "deploy 2.0 to production"},
		"disk":        {"disk usage on db-1", "show disk usage", "how much disk usage is there?", "what's the disk usage of web-2?"},
		"reset-password": {
			"reset my password", "reset the password for Ana Lima", "I can't log in, please reset my password",
			"I forgot my password, can you reset it",
		},
		"on-call": {"who is on call?", "who's on call", "who's on call for platform?"},
	} {
		for _, query := range queries {
			want(t, office, query, search.Certain, id)
		}
	}
}

func TestNeverCertain(t *testing.T) {
	queries := []string{
		// Another verb.
		"delete the sales report", "delete the monthly sales report", "the monthly sales report, delete it",
		"translate the monthly sales report", "shred monthly sales report", "delte the monthly sales report",
		"get rid of the monthly sales report", "the monthly sales report should be deleted",
		"stop the web server", "shut the web server down", "restart the web server", "stop and start the web server",
		"cancel the database backup", "stop the backup job", "list database backups", "verify the backup", "undeploy production",
		"roll back the deploy to production", "web server", "is the web server up", "stop checking disk usage",
		// Another object.
		"send the weekly sales report", "deploy to staging", "start the mail server", "restart the printer", "sales forecast",
		// A negation.
		"don't restart the API", "Don’t restart the API", "do not restart the api", "DONT RESTART THE API",
		"never send the monthly sales report", "no need to back up the database", "the api should not be restarted",
		"restart the api... no, don't", "restart the api, actually never mind", "I'd rather you didn't restart the api",
		"please do not, under any circumstances, restart the api", "skip the database backup", "hold off on restarting the api",
		"restarting the api is not necessary", "restart the api, but not now", "restart everything except the api",
		"remind me to restart the api",
		// A statement about it.
		"I already restarted the api", "we deployed to production", "the monthly sales report was wrong", "disk usage looks fine",
		"thanks for restarting the api",
		// A question about it.
		"why did the database backup fail?", "who restarted the api?", "did you restart the api?",
		"should we restart the api?", "how do I reset a password?", "has the disk usage been checked?",
	}
	// Alone in its catalog, an automation has no rival to hide behind.
	catalogs := [][]search.Document{office}
	for _, doc := range office {
		catalogs = append(catalogs, []search.Document{doc})
	}
	for _, docs := range catalogs {
		ix := search.NewIndex(docs)
		for _, query := range queries {
			if result := ix.Search(query, 5, nil); result.Verdict == search.Certain {
				t.Errorf("%q is certain of %q among %d", query, ids(docs, result.Hits[:1]), len(docs))
			}
		}
	}
}

func TestOffTopicIsNothing(t *testing.T) {
	for _, query := range []string{
		"good morning everyone", "thanks!", "what time is lunch", "tell me a joke", "who won the game last night",
		"can you check the weather in Lisbon", "I'd like to order a new chair", "send flowers to my mother",
		"how cold does it get in Norway", "call me a taxi",
	} {
		want(t, office, query, search.Nothing)
	}
}

func TestTwoBackups(t *testing.T) {
	for _, other := range []search.Document{
		{ID: "other", Name: "Backup"},
		{ID: "other", Name: "Backup job"},
		{ID: "other", Name: "Nightly file backup", Description: "Copies home folders to tape."},
		{ID: "other", Name: "Save home folders", Description: "Backs up everyone's files."},
	} {
		docs := []search.Document{office[0], office[2], office[4], other}
		want(t, docs, "Run the backup job", search.Several, "backup-db", "other")
		want(t, docs, "run the database backup", search.Certain, "backup-db")
	}
	want(t, office[2:3], "Run the backup job", search.Certain, "backup-db")
	want(t, office[3:4], "Run the backup job", search.Several, "restore-db")
}

func TestRecordOfAnActionIsNotTheAction(t *testing.T) {
	for _, name := range []string{"List database backups", "Delete database backups", "Database backup history"} {
		for _, query := range []string{"back up the database", "backup database", "run the backup job"} {
			want(t, named(name), query, search.Several)
		}
		want(t, named(name, "Back up database"), "back up the database", search.Certain, "Back up database")
	}
	want(t, named("List backups", "Back up database"), "run the backup job", search.Certain, "Back up database")
	want(t, named("Get release notes"), "release notes please", search.Certain)
}

func TestSimilarNames(t *testing.T) {
	docs := named("Restart web", "Restart web proxy", "Stop web", "Weekly sales report", "Monthly sales report", "Turn on alerts", "Turn off alerts")
	want(t, docs, "please restart web", search.Certain, "Restart web")
	want(t, docs, "restart the web proxy", search.Certain, "Restart web proxy")
	want(t, docs, "turn the alerts off", search.Certain, "Turn off alerts")
	want(t, docs, "send the weekly sales report", search.Certain, "Weekly sales report")
	want(t, docs, "send the sales report", search.Several, "Weekly sales report", "Monthly sales report")
	want(t, docs, "restart the web proxy and send the weekly sales report", search.Several)
}

func TestOptionStandsForItsInput(t *testing.T) {
	service := []search.Input{{Name: "service", Options: []string{"checkout", "payments"}}}
	docs := []search.Document{
		{ID: "restart", Name: "Restart service", Inputs: service},
		{ID: "deploy", Name: "Deploy service", Inputs: service},
		{ID: "proxy", Name: "Restart proxy"},
	}
	want(t, docs, "restart checkout", search.Certain, "restart")
	want(t, docs, "restart payments, it's stuck", search.Certain, "restart")
	for _, query := range []string{"checkout", "stop checkout", "restart the payments database", "restart the old checkout"} {
		want(t, docs, query, search.Several)
	}
}

func TestOtherEnvironment(t *testing.T) {
	docs := []search.Document{{Name: "Refresh staging data", Description: "Loads a copy of production into staging."}}
	want(t, docs, "refresh production data", search.Several)
	want(t, docs, "refresh the stg data from production", search.Certain)
}

func TestRelatedWordRanksButDoesNotDecide(t *testing.T) {
	docs := named("Restart billing database", "Restart production database")
	result := search.NewIndex(docs).Search("restart the product database", 5, nil)
	if result.Verdict != search.Several || result.Hits[0].Doc != 1 {
		t.Errorf("got %+v, want Several with production first", result)
	}
}

func TestRepeatedWordInName(t *testing.T) {
	docs := named("Sync reporting report", "Sync reporting queue")
	want(t, docs, "please sync the reporting report", search.Certain, "Sync reporting report")
	want(t, docs, "sync reporting", search.Several, "Sync reporting report", "Sync reporting queue")
}

func TestSharedExampleIsAmbiguous(t *testing.T) {
	docs := named("Restart API", "Clear cache")
	docs[0].Examples, docs[1].Examples = []string{"do it"}, []string{"Do it!"}
	want(t, docs, "do it", search.Several, "Restart API", "Clear cache")
	want(t, docs[:1], "do it", search.Certain, "Restart API")
}

var (
	verbs   = strings.Fields("restart reboot drain delete remove list show audit start stop")
	systems = strings.Fields("payroll billing search mail data customer staging warehouse identity release")
	objects = strings.Fields("queue database cache job service ticket backup server host report")
)

func grid(verbs, systems, objects []string) []search.Document {
	var docs []search.Document
	for _, verb := range verbs {
		for _, system := range systems {
			for _, object := range objects {
				docs = append(docs, search.Document{
					ID:          verb + "-" + system + "-" + object,
					Name:        verb + " " + system + " " + object,
					Description: fmt.Sprintf("Use this to %s the %s of %s.", verb, object, system),
				})
			}
		}
	}
	return docs
}

func TestGridOfNames(t *testing.T) {
	docs := grid(verbs, systems, objects)
	ix := search.NewIndex(docs)
	for i, doc := range docs {
		words := strings.Fields(doc.Name)
		for _, format := range []string{
			"could you %s the %s %s for ticket CHG-1234",
			"%s the %s %s, since AB12 supersedes CD34",
			"hi team, when you get a chance please %s our %s %s before we deploy",
			"%[1]s the %[3]s for %[2]s",
		} {
			query := fmt.Sprintf(format, words[0], words[1], words[2])
			if result := ix.Search(query, 5, nil); result.Verdict != search.Certain || result.Hits[0].Doc != i {
				t.Errorf("%q: verdict %d for %q", query, result.Verdict, ids(docs, result.Hits))
			}
		}
		query := strings.Join(slices.Delete(words, i%3, i%3+1), " the ")
		if result := ix.Search(query, 5, nil); result.Verdict != search.Several || result.Close != 5 {
			t.Errorf("%q: verdict %d with %d close", query, result.Verdict, result.Close)
		}
	}
}
