package search

import (
	"slices"
	"strings"
)

var (
	clitics     = set("s d m ll re ve")
	determiners = set("a an the this that these those my our your his her their its all every each some any")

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

	negations = set(`not no never dont doesnt didnt cant cannot wont shouldnt wouldnt mustnt neednt
		without except avoid instead rather nevermind`)
	// Prohibitions withdraw a request wherever they stand: "restart it... no, don't".
	prohibitions = set("dont never nevermind")

	// In "run the backup job", only "backup" says which automation is meant.
	runVerbs = stems("run execute trigger launch start invoke perform")
	jobNouns = stems("job task automation workflow script runbook playbook process routine action")

	// irregularStems mends words that the stemmer confuses with others, or fails to join.
	irregularStems = map[string]string{
		"production": "production", "staging": "staging", "settings": "settings",
		"sent": "send", "built": "build", "ran": "run", "bought": "buy", "paid": "pay", "found": "find",
		"people": "person", "children": "child", "indices": "index", "analysis": "analyz", "analyse": "analyz",
		"summary": "summar", "summaries": "summar", "summarise": "summar", "vms": "vm", "dbs": "db", "prs": "pr",
	}
)

// phrasals maps a particle and the stem of the word before it to one word that means the same.
var phrasals = parsePhrasals(`back up backup, roll back rollback, roll out rollout, shut down shutdown, shut off shutdown,
	turn on enable, turn off disable, switch on enable, switch off disable, power on start, power off shutdown,
	power down shutdown, spin up provision, spin down shutdown, bring up start, bring down shutdown, take down shutdown,
	tear down teardown, set up setup, clean up cleanup, look up lookup, kick off run, fire off run, pull up show,
	scale up upscale, scale out upscale, scale down downscale, fail over failover, log out logout, sign out logout,
	sign in login, sign up signup, get rid remove, call off cancel, power cycle restart`)

// Each line below is a group of synonyms. A word may stand in several groups.

// harmlessVerbs ask for a result, whatever the automation calls its work.
const harmlessVerbs = `
	list show display view get fetch retrieve see print
	find search lookup locate query get
	check verify validate inspect test
	describe explain show
	send email mail share post
	notify alert page message
	generate produce make prepare create
	run execute trigger launch invoke perform
	calculate compute
	export download dump`

// changingVerbs ask for one particular change, so an automation must mention it.
const changingVerbs = `
	restart reboot bounce recycle
	reload refresh
	start boot launch
	stop halt shutdown kill terminate
	cancel abort
	pause suspend freeze
	resume unpause unfreeze
	retry rerun
	delete remove destroy erase drop teardown decommission
	clear flush purge wipe empty
	cleanup clean prune purge
	create add make provision setup register
	update modify edit change set
	upgrade patch update
	deploy release ship rollout publish
	rollback revert undo
	backup snapshot
	restore recover
	enable activate
	disable deactivate
	lock block ban
	unlock unblock unban
	mute silence snooze
	unmute unsilence
	grant allow
	revoke withdraw
	approve accept
	reject deny decline
	acknowledge ack
	close resolve
	rotate renew
	scale resize
	upscale increase
	downscale decrease reduce shrink
	sync synchronize synchronise
	copy clone duplicate
	move migrate transfer
	import upload
	buy purchase
	book reserve
	drain evacuate
	archive
	rename
	reset
	reopen
	install
	uninstall
	onboard
	offboard
	attach
	detach
	assign
	unassign
	subscribe
	unsubscribe
	failover`

const nouns = `
	db database
	k8s kubernetes kube
	prod production prd
	staging stg
	dev development
	env environment
	config configuration settings cfg
	repo repository
	app application
	svc service
	server host machine node box
	vm instance machine
	cert certificate
	ssl tls
	creds credentials
	password passwd pwd passphrase
	auth authentication
	mfa 2fa
	user account
	employee staff
	customer client
	org organization organisation
	team group
	admin administrator
	permission access privilege
	ticket issue
	incident outage
	alert alarm
	error failure
	status health state
	info information details
	stats statistics metrics
	usage utilization utilisation
	disk storage volume
	memory ram
	dir directory folder
	doc document
	msg message
	postgres postgresql pg
	mongo mongodb
	ns namespace
	invoice bill
	cost spend expense
	price cost
	vacation holiday pto
	image picture photo
	latest recent newest`

// A sense is what the lexicon knows of a stem.
type sense struct {
	synonyms []string // stems
	harmless bool
	changing bool
}

var senses, lexiconWords = parseSenses()

func parseSenses() (map[string]sense, []string) {
	senses := map[string]sense{}
	var all []string
	for _, table := range []string{harmlessVerbs, changingVerbs, nouns} {
		for line := range strings.Lines(table) {
			group := strings.Fields(line)
			all = append(all, group...)
			for _, w := range group {
				s := senses[stem(w)]
				s.harmless = s.harmless || table == harmlessVerbs
				s.changing = s.changing || table == changingVerbs
				for _, other := range group {
					if o := stem(other); o != stem(w) && !slices.Contains(s.synonyms, o) {
						s.synonyms = append(s.synonyms, o)
					}
				}
				senses[stem(w)] = s
			}
		}
	}
	return senses, all
}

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
