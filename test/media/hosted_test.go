package media_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// mockBucket takes files as an S3 store does, unless refuse gives it a status and an error's code.
type mockBucket struct {
	sync.Mutex
	files  map[string]string
	refuse func(*http.Request) (status int, code string)
}

func (b *mockBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	b.Lock()
	defer b.Unlock()
	body, _ := io.ReadAll(r.Body)
	switch status, code := b.refuse(r); {
	case status != 0:
		w.WriteHeader(status)
		_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>No.</Message></Error>", code)
	case r.Method == http.MethodPut:
		b.files[r.URL.Path] = string(body)
	case r.Method == http.MethodDelete:
		delete(b.files, r.URL.Path)
		w.WriteHeader(http.StatusNoContent)
	}
}

// worldOnMock returns a world without a node.
func worldOnMock(t *testing.T, refuse func(*http.Request) (int, string)) (*harness.World, *mockBucket) {
	t.Setenv("AWS_ACCESS_KEY_ID", "key")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "secret")
	bucket := &mockBucket{files: map[string]string{}, refuse: refuse}
	server := httptest.NewServer(bucket)
	t.Cleanup(server.Close)
	w := harness.EmptyWorld(t, testdb.SQLOnly)
	w.MediaStore = "s3://pictures?region=auto&endpoint=" + server.URL
	return w, bucket
}

func TestStoreThatRefusesChecksumHeadersTakesUploads(t *testing.T) {
	w, bucket := worldOnMock(t, func(r *http.Request) (int, string) {
		headers := strings.ToLower(fmt.Sprint(r.Header))
		for _, refused := range words("x-amz-checksum x-amz-sdk-checksum x-amz-trailer aws-chunked streaming-") {
			if strings.Contains(headers, refused) {
				return http.StatusNotImplemented, "NotImplemented"
			}
		}
		return 0, ""
	})
	w.AddNode().User("ada").Upload()
	require.Len(t, bucket.files, 2)
	for _, file := range bucket.files {
		assert.True(t, strings.HasPrefix(file, "\x89PNG"))
	}
}

func TestNodeSaysAtStartThatItsKeyIsReadOnly(t *testing.T) {
	w, _ := worldOnMock(t, func(*http.Request) (int, string) { return http.StatusForbidden, "AccessDenied" })
	status, output := w.Command("serve", "--features=uploads", "--listen=127.0.0.1:0", "--media-store="+w.MediaStore)
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "FANLINE_MEDIA_STORE: uploads need to write and delete files")
	assert.Contains(t, output, "AccessDenied")
}

func TestStoreThatFailsDuringAnUploadLeavesNothing(t *testing.T) {
	w, bucket := worldOnMock(t, func(r *http.Request) (int, string) {
		if r.Method == http.MethodPut && strings.Contains(r.URL.Path, "thumbnail") {
			return http.StatusInsufficientStorage, "StorageFull"
		}
		return 0, ""
	})
	n := w.AddNode()
	for range 4 { // Either of an upload's files may be written first.
		r := n.User("ada").TryUpload(harness.SmallPicture)
		assert.Equal(t, http.StatusServiceUnavailable, r.Status)
		assert.Equal(t, "UNAVAILABLE", r.Code())
	}
	assert.Zero(t, n.Count("uploads"))
	assert.Empty(t, bucket.files)
}
