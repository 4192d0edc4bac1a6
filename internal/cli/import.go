package cli

import (
	"context"

	"fanline/internal/app"
	"fanline/internal/cli/backup"
	"fanline/internal/cli/importer"
	"fanline/internal/cli/importer/sheet"
	"fanline/internal/config"
	"fanline/internal/domain/clock"
)

// importCommand either restores an export or imports another system's files.
// importflags.go interprets its flags, and dryrun.go chooses its database.
//
//nolint:lll // A struct tag cannot be split over lines.
type importCommand struct {
	config.Storage `embed:""`

	Dir      string `arg:"" optional:"" help:"An export, to restore into an empty database."`
	Users    string `placeholder:"FILE" help:"Columns: id, and optionally handle, display_name, avatar_url, bio, is_private, created_at."`
	Follows  string `placeholder:"FILE" help:"Columns: user_id, follow_user_id, and optionally created_at."`
	Blogs    string `placeholder:"FILE" help:"Columns: id, user_id, content, and optionally title, image_urls, created_at. An audience is read only if --columns names it."`
	Likes    string `placeholder:"FILE" help:"Columns: user_id, blog_id, and optionally created_at."`
	Comments string `placeholder:"FILE" help:"Columns: id, blog_id, user_id, content, and optionally parent_id, created_at."`

	Columns         []string `placeholder:"NAME" help:"The columns of the only file: all their names in order, or pairs such as content=body for a file with a header."`
	UsersColumns    []string `placeholder:"NAME" help:"As --columns, for the users file."`
	FollowsColumns  []string `placeholder:"NAME" help:"As --columns, for the follows file."`
	BlogsColumns    []string `placeholder:"NAME" help:"As --columns, for the blogs file."`
	LikesColumns    []string `placeholder:"NAME" help:"As --columns, for the likes file."`
	CommentsColumns []string `placeholder:"NAME" help:"As --columns, for the comments file."`
	Header          string   `default:"" enum:",yes,no" placeholder:"yes|no" help:"Whether files whose columns are named in order start with a header."`

	Metadata      []string `placeholder:"[KEY=]COLUMN[:TYPE]" help:"Columns to keep in each blog's metadata. TYPE is text (the default), number, boolean or json."`
	Tag           []string `placeholder:"[PREFIX=]COLUMN[:json]" help:"Columns to keep as each blog's tags: shop=shop_id gives shop:4."`
	UsersMetadata []string `placeholder:"[KEY=]COLUMN[:TYPE]" help:"As --metadata, for users."`

	Dialect     string `default:"" enum:",csv,mysql,mysql-csv,postgres" placeholder:"csv|mysql|mysql-csv|postgres" help:"What wrote the files: mysql for mysql --batch, INTO OUTFILE and mysqldump --tab; mysql-csv for INTO OUTFILE with commas or quotes; postgres for COPY's text format."`
	NullWord    string `default:"" enum:",null,text" placeholder:"null|text" help:"What the word NULL means in a column of text. mysql --batch writes it for both."`
	Timezone    string `default:"UTC" help:"The zone of times that have none, such as Asia/Shanghai or +08:00."`
	DateOrder   string `default:"" enum:",dmy,mdy" placeholder:"dmy|mdy" help:"How to read dates such as 03/04/2022."`
	Encoding    string `default:"utf-8" help:"The encoding of files that have no byte-order mark, such as gbk."`
	DryRun      bool   `help:"Check the files, and write nothing."`
	SkipInvalid bool   `help:"Go on without the rows that are invalid."`
}

func (c *importCommand) Run(ctx context.Context, con console) error {
	files, err := c.files()
	if err != nil {
		return err
	}
	options, err := c.sheetOptions()
	if err != nil {
		return err
	}
	err = c.withTarget(ctx, func(s *app.Stores) error {
		if c.Dir != "" {
			return c.restore(ctx, con, s)
		}
		return c.importFiles(ctx, con, s, files, options)
	})
	if err != nil {
		return err
	}
	if c.DryRun {
		con.printf("This was a dry run, so nothing was written.\n")
	}
	return nil
}

func (c *importCommand) restore(ctx context.Context, con console, s *app.Stores) error {
	status := newStatusLine(con.err)
	manifest, err := backup.Restore(ctx, s.Dump(), c.Dir, func(path string, rows int) {
		status.showProgress("Restoring", path, rows)
	})
	status.clear()
	if err != nil {
		return err
	}
	con.printf("Restored %s.\n", describeRows(manifest))
	return nil
}

func (c *importCommand) importFiles(
	ctx context.Context, con console, s *app.Stores, files importer.Files, options sheet.Options,
) error {
	status := newStatusLine(con.err)
	im := importer.Importer{
		Store:       s.Store,
		Files:       files,
		Options:     options,
		DryRun:      c.DryRun,
		SkipInvalid: c.SkipInvalid,
		Batch:       importer.DefaultBatch,
		Now:         clock.System(),
		Report:      status.printLine,
		Progress:    status.showProgress,
	}
	counts, err := im.Run(ctx)
	status.clear()
	con.printf("%s", counts) // After a failure, this says how far the import got.
	return err
}
