// Package importer adds users, follows, blogs, likes and comments from another system's files.
//
// It reads every file twice: first to validate it, and then to write it. Each batch of rows is a transaction that adds
// only what is missing and keeps counters and versions right. So an import may run beside servers, be killed, and be
// run again.
//
// Read the files in this order:
//
//   - importer.go makes the two passes, load.go reads one file, and batch.go commits one batch
//   - users.go, links.go (follows and likes), blogs.go and comments.go each parse and write their kind of row
//   - audience.go reads who may read a blog
//   - threads.go puts replies after their parents, and validate.go has the checks that several kinds share
//   - columns.go and kept.go interpret the flags about columns, guests.go notices rows without a real user, and
//     counts.go makes the summary
//
// The subpackage sheet reads the file formats.
package importer

import (
	"context"
	"fmt"
	"hash/maphash"

	"fanline/internal/cli/importer/sheet"
	"fanline/internal/domain/clock"
	"fanline/internal/storage/store"
)

// DefaultBatch is how many rows one transaction takes.
const DefaultBatch = 2000

// maxReported is how many invalid rows of a file are described.
const maxReported = 20

// File is a file to import, or none if its Path is empty.
type File struct {
	Path string
	Layout
	// Metadata is for users and blogs, and Tags for blogs.
	Metadata, Tags []Kept
}

// Files are the files of one import.
type Files struct{ Users, Follows, Blogs, Likes, Comments File }

// Importer runs one import.
type Importer struct {
	Store       *store.Store
	Files       Files
	Options     sheet.Options // those that all the files share
	DryRun      bool
	SkipInvalid bool
	Batch       int          // the number of rows in a transaction
	Now         clock.Millis // when the import began
	// Report is called with each invalid row and each note about a file.
	Report func(line string)
	// Progress is called after each batch, with the number of rows that have been read from the file.
	Progress func(action, path string, rows int)

	seed maphash.Seed

	// The fields below belong to the current pass.
	writing                            bool // false in the pass that validates
	counts                             Counts
	seenUsers, seenBlogs, seenComments seenIDs
	// skippedComments has the places of the invalid comments, by external id.
	skippedComments map[string]commentRow
}

// Run imports the files. If it fails while writing, it returns the counts so far together with the error.
func (im *Importer) Run(ctx context.Context) (Counts, error) {
	im.seed = maphash.MakeSeed()
	if err := im.pass(ctx); err != nil {
		return nil, err
	}
	if invalid := im.counts.total(Invalid); invalid > 0 && !im.SkipInvalid {
		return nil, fmt.Errorf("invalid rows: %d; nothing was imported. "+
			"Correct them, or leave them out with --skip-invalid", invalid)
	}
	if im.DryRun {
		return im.counts, nil
	}
	im.writing = true
	if err := im.pass(ctx); err != nil {
		return im.counts, fmt.Errorf("the import stopped, and running it again will finish it: %w", err)
	}
	return im.counts, nil
}

// pass reads all the files once. Each comes after those that its rows refer to.
func (im *Importer) pass(ctx context.Context) error {
	im.counts = Counts{}
	im.seenUsers, im.seenBlogs, im.seenComments = seenIDs{}, seenIDs{}, seenIDs{}
	im.skippedComments = map[string]commentRow{}
	loaders := []fileLoader{
		loader[userRow]{
			kind: Users, file: im.Files.Users, columns: userColumns,
			parse: im.parseUser, write: writeUsers,
		},
		loader[linkRow]{
			kind: Follows, file: im.Files.Follows, columns: FollowColumns,
			parse: im.parseFollow, write: writeFollows,
		},
		loader[blogRow]{
			kind: Blogs, file: im.Files.Blogs, columns: blogColumns,
			parse: im.parseBlog, write: writeBlogs, notes: audienceNotes,
		},
		loader[linkRow]{
			kind: Likes, file: im.Files.Likes, columns: likeColumns,
			parse: im.parseLike, write: writeLikes,
		},
		loader[commentRow]{
			kind: Comments, file: im.Files.Comments, columns: commentColumns,
			parse: im.parseComment, reorder: newThreadSorter(im).reorder, write: writeComments,
		},
	}
	for _, l := range loaders {
		if err := l.load(ctx, im); err != nil {
			return err
		}
	}
	return nil
}

// reject counts an invalid row, and reports it unless too many have been.
func (im *Importer) reject(kind Kind, problem *sheet.Problem) {
	im.counts.add(kind, Invalid, 1)
	if im.writing {
		return // The first pass has reported it.
	}
	invalid := im.counts.get(kind, Invalid)
	switch {
	case invalid <= maxReported:
		im.Report(problem.Error())
	case invalid == maxReported+1:
		im.Report(problem.Path + ": further invalid rows are only counted")
	}
}

// hash returns the number that is kept in memory instead of a text, so that large files need little of it.
func (im *Importer) hash(text string) uint64 { return maphash.String(im.seed, text) }
