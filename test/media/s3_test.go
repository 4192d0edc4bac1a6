//go:build s3

package media_test

import (
	"context"
	"crypto/rand"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"
)

var makeBucket = sync.OnceValue(func() error {
	host := strings.TrimPrefix(os.Getenv("AWS_ENDPOINT_URL"), "http://")
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewEnvAWS(), Region: "us-east-1"})
	if err != nil {
		return err
	}
	return client.MakeBucket(context.Background(), "pictures", minio.MakeBucketOptions{})
})

func newStore(t *testing.T) (address string) {
	endpoint := os.Getenv("AWS_ENDPOINT_URL")
	require.Regexp(t, `^http://127\.0\.0\.1:`, endpoint, "run these tests with make test-s3")
	require.NoError(t, makeBucket())
	return "s3://pictures/" + rand.Text() + "?region=us-east-1&endpoint=" + endpoint
}
