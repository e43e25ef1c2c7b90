package assistant

import (
	"regexp"
	"slices"
	"strings"

	"hubbub/agent/fill"
	"hubbub/hub/engine"
	"hubbub/hub/search"
)

type intentKind int

const (
	request intentKind = iota // anything that is none of the others
	yes
	no
	thanks
	help
	list
	describe
	awaiting
	approve
	status
	logs
	control
)

// intent is what a message asks for, going by its form alone. The catalog can
// still overrule it: "stop the web server" may be an automation.
type intent struct {
	kind intentKind
	verb engine.Verb
	// words are the message in lower case and without courtesies, if it is short enough to be a command.
	words string
	// lead is the word that made it what it is.
	lead string
	// topic is what it says about which run or automation, without "that" and "the job".
	topic string
	runID string
	// pointing is set for "that sync" and "my backup", which can only be runs.
	pointing bool
	// failure is set if the question is about one.
	failure bool
	// loose is set if only a key word suggests it, so that it may well be a request.
	loose bool
	// quiet is set if a miss deserves no answer.
	quiet bool
}

func pattern(alternatives ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:` + strings.Join(alternatives, "|") + `)$`)
}

const (
	topic    = `(?P<topic>.*?)`
	catalogs = `(?:automations?|jobs|commands|tasks|workflows|things)`
	states   = `(?:done|finished|finish|complete|completed|started|start|begun|running|going|ready|over|approved|stuck|failed|fail|work|worked|succeed|succeeded|run|go through)`
)

// forms are tried in order, on the message in lower case and without courtesies.
var forms = []struct {
	kind    intentKind
	verb    engine.Verb
	pattern *regexp.Regexp
}{
	{kind: yes, pattern: pattern(`(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|confirm|confirmed|correct|proceed|go|go ahead|go on|go for it|do|do it|run|run it|start it|sounds good|looks good|lgtm|that's right|👍|:\+1:|:thumbsup:)[ ,.!]*)+`)},
	{kind: no, pattern: pattern(`(?:(?:n|no|nope|nah|never ?mind|forget (?:it|that|about it)|don't|do not|don't (?:run|do) (?:it|that)|not now|leave it|none|neither|none of (?:them|these|those))[ ,.!]*)+(?:cancel(?: it| that)?|stop)?`)},
	{kind: thanks, pattern: pattern(`(?:(?:ok|okay|great|perfect|cool|nice|many)[ ,!]*)?(?:thanks|thank you|thx|ty|cheers)(?: a lot| so much)?`)},
	{kind: help, pattern: pattern(``, `help(?: me)?|hi|hello|hey|usage|who are you|what (?:do|can) you do|how (?:do i use (?:you|this)|does this work|do you work)`)},
	{kind: awaiting, pattern: pattern(
		`(?:what|what's|which|anything|is (?:there )?anything|do i have)\b.*\b(?:wait\w* (?:for|on) (?:me|my \w+)|needs? my \w+|to approve|approvals?(?: pending| waiting)?|pending(?: for me)?)`,
		`(?:(?:list|show)(?: me)? )?(?:my |all |the )?(?:pending |open |waiting )?approvals`)},
	{kind: list, pattern: pattern(
		`(?:what|which)(?: `+catalogs+`)? (?:(?:can|may) i|am i allowed to) (?:run|do|start|use)(?: here)?(?: (?:in|for|about|with) `+topic+`)?`,
		`(?:what|which) `+topic+` ?`+catalogs+` (?:are there|are available|exist|do (?:you|we|i) have)`, `what(?:'s| is) available`,
		`(?:(?:list|show)(?: me)? )?(?:all |the |my |available )*(?:`+catalogs+`|catalog|what i (?:can|may) run)(?: (?:in|for|about) `+topic+`)?`,
		`(?:list|show)(?: me)? `+topic+` `+catalogs, `ls|list(?: all| everything)?`)},
	{kind: approve, pattern: pattern(`(?:i )?(?:approved?|reject(?:ed)?)(?: it| this| that)?`)},
	{kind: control, verb: engine.Stop, pattern: pattern(`(?P<lead>stop|cancel|abort|kill|halt|terminate|withdraw)\b ?` + topic)},
	{kind: control, verb: engine.Pause, pattern: pattern(`(?P<lead>pause|suspend|hold)\b ?`+topic, `put `+topic+` on hold`)},
	{kind: control, verb: engine.Resume, pattern: pattern(`(?P<lead>resume|unpause|continue|carry on)\b ?` + topic)},
	{kind: control, verb: engine.Retry, pattern: pattern(`(?P<lead>retry|re-?run|re-try)\b ?`+topic, `try `+topic+` ?(?:again|once more)`)},
	{kind: logs, pattern: pattern(
		`(?:(?:show|get|give|send)(?: me)? )?(?:the |its )?(?:full )?(?P<lead>logs?|output)(?: (?:of|for|from) `+topic+`)?`,
		`what did `+topic+` (?:print|output|say)`)},
	{kind: status, pattern: pattern(
		`(?:(?:what's|what is|show|show me|check) )?(?:the |its |any )?(?P<lead>status|progress|state|updates?|news)(?: (?:of|on|for) `+topic+`)?`,
		`(?:why|how come)(?: did| has| is| was|'d)? `+topic+` ?(?:fail\w*|break|broke\w*|crash\w*|die|died|stop\w*|error\w*|stuck|waiting|cancell?ed|rejected|taking so long|not (?:work|start|finish|run)\w*)`,
		`why (?:didn't|hasn't|isn't|won't) `+topic+` `+states, `why`,
		`what (?:went wrong|happened|broke|failed|was the (?:error|problem|cause))(?: (?:with|to|in) `+topic+`)?`,
		`(?:has|is|did|was) `+topic+` (?:been |still |already )?`+states+`(?: yet| now| already)?`, `(?:done|finished) yet`,
		`how(?:'s| is| did| far(?: along)? is) `+topic+`(?: going| doing| go| coming along)`, `how far(?: along)? is `+topic,
		`(?:which|what) step(?: is `+topic+`(?: on| at| in)?| failed)?`, `where is `+topic+`(?: at| up to| now)`,
		`(?:what|who|whom)(?:'s| is| are) `+topic+` (?:waiting(?: for| on)?|blocked (?:on|by)|doing)`, `what(?:'s| is) (?:holding|blocking) `+topic+`(?: up)?`,
		`who (?:needs to|has to|must|can|should) approve ?`+topic, `who (?:approved|rejected) ?`+topic,
		`what(?:'s| is| happens| comes)? (?:next|now)`, `what (?:should|do|can) (?:i|we) do (?:next|now|about `+topic+`)`,
		`(?:what's|what is) running|(?:(?:list|show)(?: me)? )?(?:my |recent )*runs`)},
	{kind: describe, pattern: pattern(
		`(?P<lead>describe|explain|tell me about|help(?: with| on| for)?) `+topic, `what does `+topic+` (?:do|need)`,
		`who(?: owns| maintains|(?:'s| is) (?:the owner(?: of)?|responsible for)) ?`+topic)},
	{kind: list, pattern: pattern(`(?P<lead>list) ` + topic)},
}

var (
	courtesies = regexp.MustCompile(`(?i)^(?:(?:hey|hi|hello|ok|okay|so|and|now|then|please|pls|kindly|just|actually|wait|hmm|oh|oops|let's|go ahead and|` +
		`(?:can|could|would|will) (?:you|we)(?: tell me)?|i(?: want| need| would like|'d like)(?: you)? to)[ ,!]+)+`)
	signOffs = []string{"for me, please", "for me please", "please", "pls", "thanks", "thank you"}
	pointers = regexp.MustCompile(`\b(?:that|this|my|it|last|latest|running|current|failed|paused)\b`)
	fillers  = regexp.MustCompile(`\b(?:last|latest|running|current|failed|paused|one|request|thing|again|now|everything|we|on|up|right|currently|moment|exactly|earlier|previous|whole|already)\b`)
	failing  = regexp.MustCompile(`fail|wrong|broke|break|crash|error|problem|cause|^why$`)
	// Any other question with one of these words in it may be about a run.
	enquiry  = regexp.MustCompile(`^(?:why|what|which|where|when|who|how|is|are|was|has|have|did|does|any|do you know|tell me|explain|give me|update me)\b(?:'s| idea| clue)?`)
	runWords = regexp.MustCompile(`\b(?:fail\w*|wrong|broke\w*|break|crash\w*|errors?|die|died|reason|caused?|happen\w*|problem|status|progress|update|wait\w*|` +
		`stuck|blocked|finish\w*|done|complete\w*|started|begun|kicked off|running|step|stage|going|doing|far|along|long\w*|eta|left|next|yet|still|we|approv\w+)\b`)
	runIDForm = regexp.MustCompile(`\b0[0-9a-z]{15}\b`)
)

// plainly returns the text without courtesies around it.
func plainly(text string) string {
	text = strings.TrimRight(text[len(courtesies.FindString(text)):], " .!?")
	for _, signOff := range signOffs {
		if cut := len(text) - len(signOff); cut > 0 && (text[cut-1] == ' ' || text[cut-1] == ',') && strings.EqualFold(text[cut:], signOff) {
			return strings.TrimRight(text[:cut], " ,")
		}
	}
	return text
}

// longestCommand is the length past which a message is a request, whatever it starts with.
const longestCommand = 200

func classify(text string) intent {
	if len(text) > longestCommand {
		return intent{}
	}
	text = strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(text, "’", "'")), " "))
	text = plainly(text)
	for _, form := range forms {
		match := form.pattern.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		found := intent{words: text, kind: form.kind, verb: form.verb, failure: form.kind == status && failing.MatchString(text)}
		for i, name := range form.pattern.SubexpNames() {
			switch name {
			case "lead":
				found.lead += match[i]
			case "topic":
				found.topic += match[i]
			}
		}
		return found.sharpened()
	}
	if enquiry.MatchString(text) && runWords.MatchString(text) {
		found := intent{words: text, kind: status, loose: true, failure: failing.MatchString(text)}
		if found.topic = runWords.ReplaceAllString(enquiry.ReplaceAllString(text, ""), ""); len(search.Terms(found.topic)) <= 3 {
			return found.sharpened()
		}
	}
	return intent{words: text}
}

// sharpened empties a topic that only points.
func (i intent) sharpened() intent {
	i.pointing, i.runID = pointers.MatchString(i.topic), runIDForm.FindString(i.topic)
	if i.runID != "" || search.Terms(fillers.ReplaceAllString(i.topic, "")) == nil {
		i.topic = ""
	}
	return i
}

// informs reports whether the answer is only information, and about no run.
func (i intent) informs() bool {
	return i.kind == help || i.kind == list || i.kind == describe || i.kind == awaiting || i.kind == approve
}

// cancels reports whether the message calls off an unfinished request.
func (i intent) cancels() bool {
	return i.kind == no || i.kind == control && i.verb == engine.Stop && i.topic == "" && i.runID == ""
}

var stopWords = []string{"stop", "cancel", "abort", "kill", "halt"}

// IsUrgent reports whether a message is a plain "stop", which should not wait
// for the messages ahead of it. "Stop the web server" may be a request, and waits.
func IsUrgent(text string) bool {
	lower := strings.ToLower(text)
	if len(text) > longestCommand || !slices.ContainsFunc(stopWords, func(word string) bool { return strings.Contains(lower, word) }) {
		return false
	}
	i := classify(fill.Clean(text))
	return i.verb == engine.Stop && (i.topic == "" || i.pointing)
}
