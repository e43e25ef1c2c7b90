package search

import (
	"slices"
	"strings"
)

// An effect is the kind of thing that a verb does.
type effect uint8

const (
	noEffect effect = iota // not a known verb
	reads
	sends
	makes
	changes
)

// harmless verbs ask for a result, and say little about which.
func (e effect) harmless() bool { return e == reads || e == sends }

// A sense is what the tables below know of a stem.
type sense struct {
	synonyms []string // stems
	effect   effect
}

var senses, synonymWords = parseSenses()

func parseSenses() (map[string]sense, []string) {
	senses := map[string]sense{}
	var all []string
	tables := []string{noEffect: otherWords, reads: readingVerbs, sends: sendingVerbs, makes: makingVerbs, changes: changingVerbs}
	for e, table := range tables {
		for line := range strings.Lines(table) {
			group := strings.Fields(line)
			all = append(all, group...)
			for _, w := range group {
				s := senses[stem(w)]
				s.effect = effect(e)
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

// Each line of the tables below is a group of synonyms. A word may stand in several groups.

const readingVerbs = `
	list show display view get fetch retrieve see print
	find search lookup locate query get
	check verify validate inspect test
	describe explain show
	calculate compute
	export download dump`

const sendingVerbs = `
	send email mail share post
	notify alert page message`

const makingVerbs = `
	generate produce make prepare create
	create add make provision setup register`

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

const otherWords = `
	run execute trigger launch invoke perform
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
