// Package media takes uploads, serves them under the visibility rule, and deletes their files.
//
// upload.go takes one in, with the help of package picture. link.go makes and reads URLs, and fetch.go decides who
// gets a file. upkeep.go deletes files and audits the store. Attaching an upload is a part of changing a blog,
// a user or a group, through package attach.
package media

import (
	"log/slog"
	"path"
	"runtime"

	"golang.org/x/sync/semaphore"

	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/limits/keyedsem"
	"fanline/internal/social/blog"
	"fanline/internal/social/media/picture"
	"fanline/internal/storage/files"
	"fanline/internal/storage/store"
)

// Deps are the dependencies and settings of a Service.
type Deps struct {
	Store  *store.Store
	Cached store.CacheableReads
	Blogs  *blog.Service
	Files  files.Store // nil if the deployment has none
	Links  Links
	Now    clock.Clock
	Log    *slog.Logger
	// Enabled allows new uploads. Those that exist are served and deleted either way.
	Enabled bool
}

// Service holds the use cases about uploads.
type Service struct {
	Deps

	// These bound the uploads that are being received or that wait, each of which takes a temporary file.
	perUser *keyedsem.Semaphore[ident.UserID]
	perNode *semaphore.Weighted
	// turns keeps pictures to half of the processors, and pixels to the memory of the largest one.
	turns, pixels *semaphore.Weighted
}

const (
	uploadsPerUser = 4
	uploadsPerNode = 100
)

// New returns the service.
func New(deps Deps) *Service {
	return &Service{
		Deps:    deps,
		perUser: keyedsem.New[ident.UserID](uploadsPerUser),
		perNode: semaphore.NewWeighted(uploadsPerNode),
		turns:   semaphore.NewWeighted(int64(max(1, runtime.GOMAXPROCS(0)/2))),
		pixels:  semaphore.NewWeighted(picture.MaxPixels),
	}
}

var contentTypes = map[string]string{".jpg": "image/jpeg", ".png": "image/png", ".gif": "image/gif"}

// ContentType returns the media type of an upload's file.
func ContentType(file string) string { return contentTypes[path.Ext(file)] }
