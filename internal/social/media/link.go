package media

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strconv"
	"strings"
	"time"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
)

// Links makes the URLs of uploads, and reads them back.
//
// A lasting URL is only a file's path, and is fetched as a visitor. A signed one adds a pass, which names a viewer and
// a time. The pass is no right to the file: each fetch asks anew whether that viewer may see it.
type Links struct {
	// Base is the address of the server, without a final slash. It may be empty.
	Base string
	Key  []byte
	// PublicReads is false if visitors may read nothing, so that no URL is lasting.
	PublicReads bool
}

// PassParameter is the name of the query parameter that holds a pass.
const PassParameter = "pass"

const (
	// passPeriod is how long a viewer gets the same URL for an upload.
	passPeriod = 12 * time.Hour
	// passPeriods is after how many periods, counted from the start of its own, a pass expires.
	passPeriods = 3
)

// These stand in a pass for the service token, which has no id.
const (
	asBackend ident.UserID = 0
	asVisitor ident.UserID = -1
)

// URLs are the addresses of an upload's two files.
type URLs struct{ Full, Thumbnail string }

// For returns an upload's URLs for a reader, who may be nil. isPublic says that the rule shows it to visitors.
func (l Links) For(name domain.UploadName, isPublic bool, reader *domain.User, now clock.Millis) URLs {
	var query string
	if !isPublic || !l.PublicReads {
		viewer := asVisitor
		if reader != nil {
			viewer = reader.ID
		}
		expires := now.Time().Truncate(passPeriod).Add(passPeriods * passPeriod).Unix()
		claims := strconv.FormatInt(int64(viewer), 10) + "." + strconv.FormatInt(expires, 10)
		query = "?" + PassParameter + "=" + l.sign(name, claims)
	}
	folder := l.Base + domain.MediaPath
	return URLs{Full: folder + string(name) + query, Thumbnail: folder + name.Thumbnail() + query}
}

// sign appends the signature to what a pass says.
func (l Links) sign(name domain.UploadName, claims string) string {
	const signatureBytes = 18
	mac := hmac.New(sha256.New, l.Key)
	mac.Write([]byte(string(name) + " " + claims))
	return claims + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:signatureBytes])
}

// read returns the viewer of a pass and when it expires, or false if it was not made for the upload.
func (l Links) read(name domain.UploadName, pass string) (viewer ident.UserID, expires clock.Millis, ok bool) {
	parts := strings.Split(pass, ".")
	if len(parts) != 3 || !hmac.Equal([]byte(pass), []byte(l.sign(name, parts[0]+"."+parts[1]))) {
		return 0, 0, false
	}
	id, _ := strconv.ParseInt(parts[0], 10, 64) // For wrote both numbers.
	seconds, _ := strconv.ParseInt(parts[1], 10, 64)
	return ident.UserID(id), clock.At(time.Unix(seconds, 0)), true
}
