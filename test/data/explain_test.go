//go:build !unsharded

package data_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

func TestExplainCommandGivesTheFeedsReasons(t *testing.T) {
	w := harness.NewWorld(t, testdb.SQLOnly)
	reader, author := w.Pair()
	club := author.CreateGroup("Club", false)
	reader.Join(club)
	blog := author.PostFor("MUTUALS", "for friends and the club", club)
	explain := func(args ...string) (int, string) {
		return w.Command(append([]string{"explain", "--user", "READER", "--blog", blog}, args...)...)
	}

	status, output := explain()
	assert.Zero(t, status)
	assert.Equal(t, `The blog is not in the feed of reader.
  for      FOLLOWS_AUTHOR: the reader follows its author
  against  AUDIENCE: its audience leaves the reader out
`, output)

	for _, filter := range [][]string{{"--include-groups"}, {"--group-id", club}} {
		_, output = explain(filter...)
		assert.Equal(t, `The blog is in the feed of reader.
  for      IN_GROUP: it is in a group that this feed reads
`, output)
	}

	for want, args := range map[string][]string{
		`no user has the handle "nobody"`:              {"--user", "nobody"},
		`no blog has the id "7"`:                       {"--blog", "7"},
		"groupId can be combined only with excludeOwn": {"--group-id", club, "--include-reposts"},
	} {
		status, output = explain(args...)
		assert.Equal(t, 1, status)
		assert.Contains(t, output, want)
	}
}
