package media_test

import (
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

func sendForm(c *harness.Client, field string, cut int) harness.Reply {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	require.NoError(c.T, form.WriteField("note", "comes first"))
	file, err := form.CreateFormFile(field, "../photo.exe")
	require.NoError(c.T, err)
	_, _ = file.Write(harness.SmallPicture)
	require.NoError(c.T, form.Close())
	return c.HTTP(http.MethodPost, "/uploads", body.String()[:body.Len()-cut], "Content-Type",
		form.FormDataContentType())
}

func TestUploadIsABodyOrAFormsField(t *testing.T) {
	w := newWorld(t)
	ada := w.User("ada")
	for _, r := range []harness.Reply{
		sendForm(ada, "file", 0),
		ada.HTTP(http.MethodPost, "/uploads", string(harness.SmallPicture),
			"Content-Type", "application/x-www-form-urlencoded"),
	} {
		require.Equal(t, http.StatusCreated, r.Status, r.Body)
		assert.Equal(t, "[8,6]", r.Get("[width,height]").Raw)
		assertQuarters(t, decode(t, w.Fetch(r.Get("url").Str)), red, green, blue, yellow)
	}
	assert.Contains(t, sendForm(ada, "photo", 0).Get("errors.0.message").Str, `no field named "file"`)
	assert.Equal(t, http.StatusBadRequest, sendForm(ada, "file", 100).Status)
	assert.Equal(t, http.StatusMethodNotAllowed, ada.HTTP(http.MethodGet, "/uploads", "").Status)
	assert.Equal(t, 2, w.Count("uploads"))
}

func TestWhoMayUpload(t *testing.T) {
	w := newWorld(t)
	ada, suspended := w.SignUp("ada"), w.User("suspended")
	w.Suspend(suspended, 0)
	off, backendOnly := w.AddNode("--features="), w.AddNode("--backend-only=upload")
	for name, c := range map[string]struct {
		client *harness.Client
		status int
		code   string
	}{
		"a visitor":            {w.Visitor(), 401, "UNAUTHENTICATED"},
		"a wrong token":        {w.Bearer("wrong"), 401, "UNAUTHENTICATED"},
		"a suspended user":     {suspended, 403, "ACCOUNT_SUSPENDED"},
		"without the feature":  {ada.On(off), 403, "FORBIDDEN"},
		"for the backend only": {ada.On(backendOnly), 403, "FORBIDDEN"},
		"the backend":          {backendOnly.ActingAs("bob"), 201, ""},
	} {
		r := c.client.TryUpload(harness.SmallPicture)
		assert.Equal(t, c.status, r.Status, name)
		assert.Equal(t, c.code, r.Code(), name)
	}
	assert.Contains(t, ada.On(off).TryUpload(harness.SmallPicture).Body, "FANLINE_FEATURES")
	assert.False(t, off.Visitor().Must("{ settings { hasUploads } }").Get("hasUploads").Bool())
	off.RequireStatus(http.StatusOK, ada.PictureURLs(ada.PostPictures(1))...)
}

func TestUploadsHaveARate(t *testing.T) {
	ada := newWorld(t, "--rate-limits=true").SignUp("ada")
	for range 30 {
		require.Equal(t, http.StatusUnprocessableEntity, ada.TryUpload(nil).Status)
	}
	r := ada.TryUpload(harness.SmallPicture)
	assert.Equal(t, http.StatusTooManyRequests, r.Status)
	assert.Equal(t, "RATE_LIMITED", r.Code())
	assert.NotEmpty(t, r.Header.Get("Retry-After"))
}
