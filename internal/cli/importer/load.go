package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"fanline/internal/cli/importer/sheet"
)

// fileLoader is a loader with any type of row.
type fileLoader interface {
	load(context.Context, *Importer) error
}

// loader imports one file, whose rows it parses into values of type T.
type loader[T any] struct {
	kind    Kind
	file    File
	columns []sheet.Column
	// parse converts a row. It marks an invalid one with Row.Fail, and returns an error only to stop the import.
	parse func(context.Context, *sheet.Row) (T, error)
	// reorder may be nil. It returns the rows that can be written now, and may keep others for a later call.
	reorder func(ctx context.Context, rows []T, isLastBatch bool) ([]T, error)
	// write stores rows in a transaction, which may be retried.
	write func(context.Context, *batch, []T) error
	// notes may be nil. It returns what the operator should know about the file, besides the reader's own notes.
	notes func(File, *sheet.Reader) []string
}

// load reads the whole file, batch by batch. In the second pass it also writes the valid rows.
func (l loader[T]) load(ctx context.Context, im *Importer) error {
	if l.file.Path == "" {
		return nil
	}
	options, err := l.file.options(im.Options, l.columns)
	if err != nil {
		return fmt.Errorf("%s: %w", l.file.Path, err)
	}
	reader, err := sheet.Open(l.file.Path, l.columns, options)
	if err != nil {
		return err
	}
	defer reader.Close() //nolint:errcheck // Only read.

	action := "Checking"
	if im.writing {
		action = "Importing"
	}
	im.counts.add(l.kind, Read, 0) // The summary lists even an empty file.
	var unnamed guests
	for {
		rows, isLast, err := l.readBatch(ctx, im, reader, &unnamed)
		if err != nil {
			return err
		}
		if err := l.processBatch(ctx, im, rows, isLast); err != nil {
			return err
		}
		im.Progress(action, l.file.Path, im.counts.get(l.kind, Read))
		if isLast {
			break
		}
	}
	if !im.writing {
		l.reportNotes(im, reader, unnamed.notes())
	}
	return nil
}

func (l loader[T]) reportNotes(im *Importer, reader *sheet.Reader, more []string) {
	notes := append(reader.Notes(), more...)
	if l.notes != nil {
		notes = append(notes, l.notes(l.file, reader)...)
	}
	for _, note := range notes {
		im.Report(l.file.Path + ": " + note)
	}
}

// readBatch reads up to im.Batch rows. It returns the valid ones, and whether the file has ended.
func (l loader[T]) readBatch(ctx context.Context, im *Importer, reader *sheet.Reader, g *guests) ([]T, bool, error) {
	var rows []T
	for range im.Batch {
		row, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return rows, true, nil
		}
		im.counts.add(l.kind, Read, 1)
		if problem, ok := errors.AsType[*sheet.Problem](err); ok {
			im.reject(l.kind, problem)
			continue
		}
		if err != nil {
			return nil, false, err
		}

		parsed, err := l.parse(ctx, row)
		if err != nil {
			return nil, false, err
		}
		if row.Problem != nil {
			im.reject(l.kind, row.Problem)
			continue
		}
		g.count(im, row)
		rows = append(rows, parsed)
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	return rows, false, nil
}

// processBatch reorders valid rows if their kind needs it, and in the second pass writes them.
func (l loader[T]) processBatch(ctx context.Context, im *Importer, rows []T, isLast bool) error {
	if l.reorder != nil {
		ready, err := l.reorder(ctx, rows, isLast)
		if err != nil {
			return err
		}
		rows = ready
	}
	if !im.writing {
		return nil
	}
	// reorder may have released rows of earlier batches, so there can be more than im.Batch.
	for chunk := range slices.Chunk(rows, im.Batch) {
		err := im.commit(ctx, func(b *batch) error { return l.write(ctx, b, chunk) })
		if err != nil {
			return err
		}
	}
	return nil
}
