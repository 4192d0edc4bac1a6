package files

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// bucket is a bucket of an S3-compatible store, or a folder in one.
type bucket struct {
	client *minio.Client
	name   string
	prefix string // empty, or ends in a slash
}

func openBucket(address string) (Store, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		// The parser's own error could quote a key.
		return nil, errors.New("want s3://BUCKET?endpoint=URL&region=NAME, with the keys in the AWS variables")
	}
	options := u.Query()
	for name := range options {
		if name != "endpoint" && name != "region" {
			return nil, fmt.Errorf("there is no option %q, only endpoint and region", name)
		}
	}
	endpoint, err := url.Parse(cmp.Or(options.Get("endpoint"), os.Getenv("AWS_ENDPOINT_URL"),
		"https://s3.amazonaws.com"))
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") ||
		strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("the endpoint must be an http(s) URL without a path")
	}
	if os.Getenv("AWS_ACCESS_KEY_ID") == "" || os.Getenv("AWS_SECRET_ACCESS_KEY") == "" {
		return nil, errors.New("an S3 store needs AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds:      credentials.NewEnvAWS(),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(options.Get("region"), os.Getenv("AWS_REGION"), "us-east-1"),
		MaxRetries: 3,
	})
	if err != nil {
		return nil, err
	}
	return bucket{client: client, name: u.Host, prefix: strings.TrimLeft(path.Clean("/"+u.Path)+"/", "/")}, nil
}

// Put sends one plain request with Content-MD5. Several stores refuse the newer checksum headers and chunked bodies.
func (b bucket) Put(ctx context.Context, name, contentType string, data []byte) error {
	options := minio.PutObjectOptions{
		ContentType: contentType, SendContentMd5: true, DisableContentSha256: true, DisableMultipart: true,
	}
	_, err := b.client.PutObject(ctx, b.name, b.prefix+keyOf(name), bytes.NewReader(data), int64(len(data)), options)
	return explain(err)
}

func (b bucket) Open(ctx context.Context, name string) (io.ReadSeekCloser, error) {
	object, err := b.client.GetObject(ctx, b.name, b.prefix+keyOf(name), minio.GetObjectOptions{})
	if err != nil {
		return nil, explain(err)
	}
	if _, err := object.Stat(); err != nil { // GetObject has sent nothing yet.
		return nil, errors.Join(explain(err), object.Close())
	}
	return object, nil
}

func (b bucket) Delete(ctx context.Context, name string) error {
	err := explain(b.client.RemoveObject(ctx, b.name, b.prefix+keyOf(name), minio.RemoveObjectOptions{}))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (b bucket) Names(ctx context.Context) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		all := minio.ListObjectsOptions{Prefix: b.prefix, Recursive: true}
		for object := range b.client.ListObjectsIter(ctx, b.name, all) {
			if object.Err != nil {
				yield("", explain(object.Err))
				return
			}
			if key := strings.TrimPrefix(object.Key, b.prefix); isKey(key) && !yield(path.Base(key), nil) {
				return
			}
		}
	}
}

// explain marks the errors that callers tell apart. It returns nil for nil.
func explain(err error) error {
	response := minio.ToErrorResponse(err)
	switch {
	case response.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case response.Code == minio.NoSuchBucket, response.Code == "AuthorizationHeaderMalformed",
		response.StatusCode == http.StatusForbidden, response.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%w: %s: %w", ErrRefused, response.Code, err)
	default:
		return err
	}
}
