// These tests cover the search of blogs, its index, and trending tags.
package search_test

import "fanline/test/harness"

type vars = harness.Vars

var words = harness.Words

// beforeAndAfterIndexing runs a check while the latest changes wait for the index, and again when it has them.
func beforeAndAfterIndexing(w *harness.World, check func()) {
	check()
	w.IndexWords()
	check()
}
