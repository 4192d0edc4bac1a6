//go:build slow && linux

package account_test

import (
	"archive/zip"
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestLargeExportStreamsAndShowsWhenItIsCutShort(t *testing.T) {
	t.Parallel()
	const blogs, maxGrowth = 100_000, 96 << 20
	w := harness.NewWorld(t, testdb.SQLOnly)
	w.MustImport("--blogs", harness.WriteFile(t, "blogs.csv", "id,user_id,content\n"+manyRows(blogs)))
	w.SQL("UPDATE blogs SET content = REPLACE(content, ' ', ?)", strings.Repeat(" filler", 300)) // 200 MB in all
	serve := func() (*harness.Process, *harness.Client) {
		process, node := harness.StartFanline(t, t.TempDir(),
			append([]string{"serve", "--features=groups", "--cache-memory=8MiB"}, w.StorageFlags()...)...)
		return process, node.ActingAs("writer")
	}

	process, writer := serve()
	response, err := writer.Open(t.Context(), http.MethodGet, "/export", "")
	require.NoError(t, err)
	defer response.Body.Close()
	start := make([]byte, 1000)
	_, err = io.ReadFull(response.Body, start)
	require.NoError(t, err)
	assert.Equal(t, http.StatusTooManyRequests, writer.HTTP(http.MethodGet, "/export", "").Status, "one at a time")
	process.Kill()
	rest, err := io.ReadAll(response.Body)
	require.Error(t, err, "the response must not look complete")
	_, err = zip.NewReader(bytes.NewReader(append(start, rest...)), int64(len(start)+len(rest)))
	require.ErrorIs(t, err, zip.ErrFormat)

	process, writer = serve()
	before := process.PeakMemory()
	archive := writer.HTTP(http.MethodGet, "/export", "").Body
	assert.Less(t, process.PeakMemory()-before, maxGrowth)
	reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	require.NoError(t, err)
	file, err := reader.Open("blogs.jsonl")
	require.NoError(t, err)
	seen := map[[sha256.Size]byte]bool{}
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		seen[sha256.Sum256(lines.Bytes())] = true
	}
	require.NoError(t, lines.Err())
	assert.Len(t, seen, blogs)
}

// manyRows returns rows whose text compresses so badly that the export cannot fit into a socket's buffers.
func manyRows(count int) string {
	var rows strings.Builder
	for i := range count {
		fmt.Fprintf(&rows, "%d,writer,%x %x\n", i, sha256.Sum256(fmt.Append(nil, i)),
			sha256.Sum256(fmt.Append(nil, -i)))
	}
	return rows.String()
}
