package model_test

import (
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// refusals are all the reasons to refuse an action, each as "CODE field" or as a code alone.
// The server may give any one of them.
type refusals []string

func (r *refusals) add(applies bool, refusal string) {
	if applies {
		*r = append(*r, refusal)
	}
}

// allow requires that the server's refusal, or the lack of one, is as predicted.
// It reports whether the action succeeded.
func (r refusals) allow(t *rapid.T, got string) bool {
	t.Helper()
	if len(r) == 0 {
		require.Empty(t, got)
		return true
	}
	code, _, _ := strings.Cut(got, " ")
	require.True(t, slices.Contains(r, got) || slices.Contains(r, code), "want one of %q, got %q", r, got)
	return false
}
