// Bench measures Fanline beside two baselines. Run it with "make bench", which
// starts a MySQL and a Redis for it. docs/develop/benchmarks.md describes the suites.
//
// A suite fills a dataset, starts servers on it, and builds the loads that it wants to compare.
// measureInTurn then runs those loads and prints their figures.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

type options struct {
	Suites []string `arg:"" optional:"" default:"speed" help:"${suites_help}"`

	Edges   string `type:"existingfile" help:"${edges_help}"`
	Users   int    `default:"2000" help:"Generated users."`
	Follows int    `default:"200" help:"Follows of each generated user."`
	Blogs   int    `default:"100000" help:"Generated blogs. Half as many likes come with them."`
	Crowd   int    `default:"1000000" help:"${crowd_help}"`
	Readers int    `default:"20000" help:"At most this many users send requests."`
	Twins   int    `default:"1000" help:"At most this many users are returning readers."`
	Unread  bool   `help:"Give each reader of the opening query three unread notifications."`

	AllFeatures bool `help:"Turn on groups, uploads and search. Every blog is indexed before a server starts."`

	Megapixels int `default:"50" help:"The size of the pictures with which the suite pictures floods the server."`

	Modes       []string      `default:"hybrid" enum:"hybrid,push,pull,embedded" help:"What speed measures: ${enum}."`
	Connections int           `default:"16" help:"Connections that wrk keeps."`
	Duration    time.Duration `default:"6s" help:"Length of one run, in whole seconds."`
	Rounds      int           `default:"3" help:"Runs of each load."`
	Soak        time.Duration `default:"10m" help:"Length of the memory suite."`
	CacheMemory string        `default:"16MB" help:"The size of the node's cache in the memory suite."`
	Profile     string        `type:"existingdir" help:"Save a CPU profile of each of Fanline's loads in this folder."`

	Loads *regexp.Regexp `default:"." help:"${loads_help}"`

	floodOptions `embed:""`

	Binary      string `default:"./fanline" help:"The server to measure."`
	Against     string `help:"Another build of the server, to measure beside it."`
	DatabaseURL string `env:"FANLINE_DATABASE_URL" required:"" help:"A throwaway MySQL."`
	RedisURL    string `env:"FANLINE_REDIS_URL" required:"" help:"A throwaway Redis."`
	Baselines   bool   `hidden:""` // The program starts itself with this flag to serve the baselines.
}

// longHelp has the help texts that are too long for a struct tag.
var longHelp = kong.Vars{
	"suites_help": "Any of speed, scale, follows, comments, reposts, crowds, privacy, posting, deleting, delivery, " +
		"upserts, webhooks, subscribers, neighbours, discovery, memory, versions, flood, exact, " +
		"visits, outgrown, roundtrips, upgrade, groups, sources, search, pictures, answers, " +
		"overhead, suggestions and import.",
	"loads_help": "In versions, overhead, roundtrips and follows, run only the loads whose names match this " +
		"regular expression. In groups, it chooses among opening, posting, deleting and unlisted, " +
		"in sources between opening and rows, in search between pages and writes, " +
		"and in answers between opening and crowds.",
	"edges_help": "Take the follows from this file, as fanline import would. suggestions and import need it.",
	"crowd_help": "The celebrity's followers in posting, the likes in deleting, and the blogs in discovery, " +
		"sources, search and upgrade; delivery and crowds take a tenth, and neighbours a fifth. " +
		"In groups, the large group's members; it deletes a tenth as many blogs, and reads past a twentieth.",
}

var suites = map[string]func(*bench){
	"speed":       (*bench).speedSuite,
	"scale":       (*bench).scaleSuite,
	"follows":     (*bench).followsSuite,
	"comments":    (*bench).commentsSuite,
	"reposts":     (*bench).repostsSuite,
	"crowds":      (*bench).crowdsSuite,
	"privacy":     (*bench).privacySuite,
	"groups":      (*bench).groupsSuite,
	"sources":     (*bench).sourcesSuite,
	"search":      (*bench).searchSuite,
	"pictures":    (*bench).picturesSuite,
	"answers":     (*bench).answersSuite,
	"posting":     (*bench).postingSuite,
	"deleting":    (*bench).deletingSuite,
	"delivery":    (*bench).deliverySuite,
	"upserts":     (*bench).upsertsSuite,
	"webhooks":    (*bench).webhooksSuite,
	"subscribers": (*bench).subscribersSuite,
	"neighbours":  (*bench).neighboursSuite,
	"discovery":   (*bench).discoverySuite,
	"memory":      (*bench).memorySuite,
	"versions":    (*bench).versionsSuite,
	"overhead":    (*bench).overheadSuite,
	"upgrade":     (*bench).upgradeSuite,
	"visits":      (*bench).visitsSuite,
	"outgrown":    (*bench).outgrownSuite,
	"roundtrips":  (*bench).roundtripsSuite,
	"flood":       (*bench).floodSuite,
	"exact":       (*bench).exactSuite,
	"suggestions": (*bench).suggestionsSuite,
	"import":      (*bench).importSuite,
}

func main() {
	var opts options
	parsed := kong.Parse(&opts, longHelp)
	for _, name := range opts.Suites {
		if suites[name] == nil {
			parsed.Fatalf("there is no suite %q", name)
		}
		if opts.Edges == "" && (name == "suggestions" || name == "import") {
			parsed.Fatalf("%s needs --edges", name)
		}
		if opts.Against == "" && (name == "versions" || name == "overhead" || name == "upgrade") {
			parsed.Fatalf("%s needs --against", name)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if opts.Baselines {
		parsed.FatalIfErrorf(runSuite(ctx, opts, (*bench).serveBaselines))
		return
	}
	for _, name := range opts.Suites {
		fmt.Printf("\n== %s\n", name)
		parsed.FatalIfErrorf(runSuite(ctx, opts, suites[name]))
	}
}
