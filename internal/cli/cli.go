// Package cli is the fanline command line. It declares the commands and their flags as structs, which the kong
// library fills in before it calls the chosen command's Run method.
//
// Start with cli.go, which lists the commands. Each command is in the file named after it, and the larger ones do
// their work in the subpackages backup, check, demo and importer.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/alecthomas/kong"

	"fanline/internal/app"
	"fanline/internal/config"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/database"
)

type commands struct {
	Version kong.VersionFlag `help:"Print the version and the commit."`

	Serve   serveCommand   `cmd:"" default:"withargs" help:"Serve the API. This is the default command."`
	Demo    demoCommand    `cmd:"" help:"Serve a generated community from a throwaway file."`
	Import  importCommand  `cmd:"" help:"Add data from CSV or TSV files, or restore an export."`
	Export  exportCommand  `cmd:"" help:"Write a snapshot of the database as JSON Lines."`
	Check   checkCommand   `cmd:"" help:"Compare counts, indexes, inboxes and files with SQL."`
	Explain explainCommand `cmd:"" help:"Say why a blog is in a user's feed, or is not."`
	User    userCommand    `cmd:"" help:"Manage moderators, passwords and suspensions, or export a user's data."`
	Token   tokenCommand   `cmd:"" help:"Print a JWT for development, signed with FANLINE_JWT_SECRET."`
}

// console is where a command writes. Its result goes to out, and progress and logs go to err.
type console struct{ out, err io.Writer }

func (c console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }

// The exit statuses.
const (
	exitOK      = 0
	exitFailure = 1
	exitUsage   = 2 // the command line is wrong
)

// Run runs a command until it is done or ctx ends, and returns the exit status.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	parser := kong.Must(&commands{},
		kong.Name("fanline"),
		kong.Description("A GraphQL server for follow graphs and exact home feeds."),
		kong.Vars{"version": version()},
		kong.Writers(stdout, stderr),
		// These two are passed to each Run method that has a parameter of their type.
		kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Bind(console{out: stdout, err: stderr}),
	)
	command, err := parser.Parse(args)
	if err != nil {
		printError(stderr, err)
		return exitUsage
	}
	if err := command.Run(); err != nil {
		printError(stderr, err)
		return exitFailure
	}
	return exitOK
}

// printError prints an error on one line, even if it joins several.
func printError(stderr io.Writer, err error) {
	_, _ = fmt.Fprintln(stderr, "fanline:", strings.ReplaceAll(err.Error(), "\n", "; "))
}

// withStores opens the databases for a command that is not a server.
func withStores(
	ctx context.Context, access database.Access, settings config.Storage, run func(*app.Stores) error,
) error {
	stores, err := app.OpenStores(ctx, access, settings, clock.System, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer stores.Close() //nolint:errcheck // Everything has been committed.
	return run(stores)
}
