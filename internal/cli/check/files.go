package check

import (
	"context"
	"errors"

	"fanline/internal/social/media"
)

// checkFiles compares the media store with the uploads. To repair an orphan is to delete it.
func (c *Checker) checkFiles(ctx context.Context) error {
	if c.Files == nil {
		uploads, err := c.Store.UploadsAfter(ctx, "", 1)
		if len(uploads) > 0 {
			return errors.New("it is not set, but the database has uploads")
		}
		return err
	}
	audit := media.Audit{Store: c.Store, Files: c.Files}
	err := audit.FindMissing(ctx, func(file string) {
		c.MissingFiles++
		c.reportDifference("files: %s is missing from the media store", file)
	})
	if err != nil {
		return err
	}
	return audit.FindOrphans(ctx, func(file string) error {
		c.reportDifference("files: %s is an orphan, which no upload has", file)
		if !c.Repair {
			return nil
		}
		return c.Files.Delete(ctx, file)
	})
}
