package cli

import (
	"context"
	"os"
	"path/filepath"

	"fanline/internal/cli/demo"
	"fanline/internal/config"
)

type demoCommand struct {
	serveCommand `embed:""`
}

// Run ignores the storage settings, so that it can never write to real data.
func (c *demoCommand) Run(ctx context.Context, con console) error {
	dir, err := os.MkdirTemp("", "fanline-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // A temporary folder.
	c.DatabaseURL = "sqlite:" + filepath.Join(dir, "demo.db")
	c.RedisURL, c.MediaStore = "", ""
	c.PasswordAuth = new(true)
	c.EnabledFeatures = config.AllFeatures
	if err := demo.Populate(ctx, c.Settings); err != nil {
		return err
	}
	con.printf("The demo's users and blogs are generated, and vanish when it stops.\n")
	con.printf("Log in with the handle %q and the password %q. "+
		"Every other user has that password too, and %q is a moderator.\n", demo.Handle, demo.Password, demo.Moderator)
	return c.serveCommand.Run(ctx, con)
}
