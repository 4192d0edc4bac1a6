package search

import (
	"context"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"

	"golang.org/x/crypto/chacha20poly1305"

	"fanline/internal/domain"
	"fanline/internal/domain/clock"
	"fanline/internal/domain/ident"
	"fanline/internal/domain/paging"
	"fanline/internal/storage/store"
)

const cursorKind paging.Kind = "search"

// Cursors encrypts and authenticates positions, since one can rest on a blog that the viewer may not read.
// All cursors have the same length.
type Cursors struct {
	aead     cipher.AEAD
	nonceKey []byte
}

// NewCursors returns the Cursors that all the nodes of a deployment share.
func NewCursors(ctx context.Context, s *store.Store) (Cursors, error) {
	key, err := s.Key(ctx, "search cursors")
	if err != nil {
		return Cursors{}, err
	}
	nonceKey, err := s.Key(ctx, "nonces of search cursors")
	if err != nil {
		return Cursors{}, err
	}
	aead, err := chacha20poly1305.NewX(key)
	return Cursors{aead: aead, nonceKey: nonceKey}, err
}

// seal derives its nonce from the position and the query. So a result always has the same cursor, which clients'
// caches expect, but nobody can tell that the cursors of two queries rest on the same blog.
func (c Cursors) seal(query string, position domain.Entry) string {
	keys := [2]int64{int64(position.At), int64(position.Blog)}
	plain, _ := binary.Append(nil, binary.BigEndian, keys) // It cannot fail for integers.
	mac := hmac.New(sha256.New, c.nonceKey)
	mac.Write(plain)
	mac.Write([]byte(query))
	nonce := mac.Sum(nil)[:c.aead.NonceSize()]
	return base64.RawURLEncoding.EncodeToString(c.aead.Seal(nonce, nonce, plain, nil))
}

// open returns the position of a cursor, or the start for the empty one.
func (c Cursors) open(cursor string) (domain.Entry, error) {
	if cursor == "" {
		return domain.AboveAll, nil
	}
	sealed, err := base64.RawURLEncoding.Strict().DecodeString(cursor)
	if err != nil || len(sealed) < c.aead.NonceSize() {
		return domain.Entry{}, cursorKind.Malformed()
	}
	plain, err := c.aead.Open(nil, sealed[:c.aead.NonceSize()], sealed[c.aead.NonceSize():], nil)
	if err != nil {
		return domain.Entry{}, cursorKind.Malformed()
	}
	var keys [2]int64
	_, err = binary.Decode(plain, binary.BigEndian, &keys)
	return domain.Entry{At: clock.Millis(keys[0]), Blog: ident.BlogID(keys[1])}, err
}
