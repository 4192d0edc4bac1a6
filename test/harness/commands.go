package harness

import (
	"path/filepath"

	"github.com/stretchr/testify/require"

	"fanline/internal/cli"
)

// Command runs the command line on the world's databases.
func (w *World) Command(args ...string) (status int, output string) {
	if args[0] == "check" {
		args = append(args, "--media-store="+w.MediaStore)
	}
	var out SyncBuffer
	status = cli.Run(w.TB.Context(), append(args, w.StorageFlags()...), &out, &out)
	return status, out.String()
}

// RequireClean requires that "fanline check" finds no differences.
func (w *World) RequireClean(flags ...string) {
	w.TB.Helper()
	status, output := w.Command(append([]string{"check"}, flags...)...)
	require.Equal(w.TB, "No differences.\n", output)
	require.Zero(w.TB, status)
}

// MustImport runs "fanline import", requires that it succeeds, and returns its output.
func (w *World) MustImport(args ...string) string {
	w.TB.Helper()
	status, output := w.Command(append([]string{"import"}, args...)...)
	require.Zero(w.TB, status, output)
	return output
}

// Export runs "fanline export", and returns the folder that it wrote.
func (w *World) Export() string {
	dir := filepath.Join(w.TB.TempDir(), "export")
	status, output := w.Command("export", dir)
	require.Zero(w.TB, status, output)
	return dir
}
