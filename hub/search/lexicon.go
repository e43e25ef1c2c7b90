package search

import "strings"

var (
	clitics     = set("s d m ll re ve")
	determiners = set("a an the this that these those my our your his her their its all every each some any")

	subjects          = set("i we you they people")
	speakers          = set("i we ive")
	linkingVerbs      = set("is are was were has had gets got looks seems")
	questionWords     = set("is are who what where how should")
	pastQuestionWords = set("why did was were has")
	prepositions      = set("to for in on at from with into about of by via")
	conjunctions      = set("so because since as before after when while until if but")

	stopWords = set(`a an the this that these those my our your his her their its all every each some any
		i me we us you he him she it they them myself yourself ourselves mine ours yours im ive
		am is are was were be been being do does did doing done have has had having
		can could will would shall should may might must
		and or but nor so if then than because since as while until although though whether
		of to in on at by for with from into onto about over under through between during before after
		via per within across around regarding including like such
		what which who whom whose when where why how whats there here
		very really just also too quite still even ever again more most much many other another both either own same only
		please pls plz kindly thanks thank thx hi hello hey ok okay yes yeah sure well oh sorry cheers
		want wants wanted wanna need needs needed wish let lets go going ahead able possible mind wondering
		help assist assistance something anything someone anyone thing things now asap quickly
		know tell give provide looking trying try interested appreciate specific specifically`)

	// Everyday words are common in requests even where a catalog makes them look rare.
	everyday = stems(`get find make take put keep use see look show come say ask think feel work try call
		good great best better nice new old big small large long short high low right wrong first last next
		current currently latest recent available different various several certain particular exact exactly
		full whole complete general main real actual simple easy quick important relevant related based
		information info detail data result option way type kind sort part number amount lot bit list set
		time day week month year today moment one two three up down out off back
		tool app service system feature function user person place case point problem question idea`)

	negations = set(`not no never dont doesnt didnt cant cannot wont shouldnt wouldnt mustnt neednt
		isnt arent wasnt neither nor without except avoid skip refrain postpone defer instead rather nevermind`)
	// Prohibitions withdraw a request wherever they stand: "restart it... no, don't".
	prohibitions = set("dont never nevermind")

	// In "run the backup job", only "backup" says which automation is meant.
	runVerbs   = stems("run execute trigger invoke perform")
	startVerbs = stems("start launch")
	jobNouns   = stems("job task automation workflow script runbook playbook process routine action")

	recordNouns  = stems("status history report log summary stats schedule")
	environments = stems("production prod staging development dev qa uat sandbox")

	// irregularStems mends words that the stemmer confuses with others, or fails to join.
	irregularStems = map[string]string{
		"production": "production", "staging": "staging", "settings": "settings",
		"sent": "send", "built": "build", "ran": "run", "bought": "buy", "paid": "pay", "found": "find",
		"daily": "day", "people": "person", "children": "child", "indices": "index", "analysis": "analyz", "analyse": "analyz",
		"summary": "summar", "summaries": "summar", "summarise": "summar", "vms": "vm", "dbs": "db", "prs": "pr",
	}
)

// isVague reports whether a stem says little about which automation is meant.
func isVague(stem string) bool {
	return everyday[stem] || senses[stem].effect.harmless() || isNumber(stem)
}

// calendar maps the words of a date to the stem of the period they name.
var calendar = func() map[string]string {
	periods := map[string]string{}
	for period, list := range map[string]string{
		"month": "january february march april june july august september october november december " +
			"jan feb mar apr jun jul aug sep sept oct nov dec",
		"day":     "monday tuesday wednesday thursday friday saturday sunday today tomorrow yesterday tonight",
		"quarter": "q1 q2 q3 q4",
	} {
		for w := range strings.FieldsSeq(list) {
			periods[w] = period
		}
	}
	return periods
}()

// phrasals maps a particle and the stem of the word before it to one word that means the same.
var phrasals = parsePhrasals(`back up backup, roll back rollback, roll out rollout, shut down shutdown, shut off shutdown,
	turn on enable, turn off disable, switch on enable, switch off disable, power on start, power off shutdown,
	power down shutdown, spin up provision, spin down shutdown, bring up start, bring down shutdown, take down shutdown,
	tear down teardown, set up setup, clean up cleanup, look up lookup, kick off run, fire off run, pull up show,
	scale up upscale, scale out upscale, scale down downscale, fail over failover, log out logout, sign out logout,
	sign in login, sign up signup, look for search, get rid remove, call off cancel, hold off postpone, power cycle restart`)

func parsePhrasals(list string) map[string]map[string]string {
	byParticle := map[string]map[string]string{}
	for entry := range strings.SplitSeq(list, ",") {
		fields := strings.Fields(entry)
		verb, particle, meaning := fields[0], fields[1], fields[2]
		if byParticle[particle] == nil {
			byParticle[particle] = map[string]string{}
		}
		byParticle[particle][stem(verb)] = meaning
	}
	return byParticle
}

func set(list string) map[string]bool {
	members := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		members[w] = true
	}
	return members
}

func stems(list string) map[string]bool {
	members := map[string]bool{}
	for w := range strings.FieldsSeq(list) {
		members[stem(w)] = true
	}
	return members
}
