package words

import "hash/maphash"

// key is the hash of a word, or of one character of an unspaced run. A text that holds a phrase has all of its keys.
type key uint64

var seed = maphash.MakeSeed()

func appendKeys(keys []key, w word) []key {
	if !w.isRun {
		return append(keys, key(maphash.String(seed, w.text)))
	}
	for _, r := range w.text {
		keys = append(keys, key(maphash.Comparable(seed, r)))
	}
	return keys
}

// filter is a Bloom filter in which each key sets three bits of one element. Nearly every phrase is absent from nearly
// every text, and the filter says so without reading the text.
type filter []uint64

// keysPerElement lets about one absent key in a hundred pass.
const keysPerElement = 4

func newFilter(keys []key) filter {
	f := make(filter, len(keys)/keysPerElement+1)
	for _, k := range keys {
		f[f.index(k)] |= k.bits()
	}
	return f
}

func (f filter) mayHave(keys []key) bool {
	if len(f) == 0 {
		return false
	}
	for _, k := range keys {
		if bits := k.bits(); f[f.index(k)]&bits != bits {
			return false
		}
	}
	return true
}

func (f filter) size() int { return 8 * len(f) }

// index scales the key's upper half to the filter's length.
func (f filter) index(k key) uint64 { return uint64(k>>32) * uint64(len(f)) >> 32 }

func (k key) bits() uint64 { return 1<<(k&63) | 1<<(k>>6&63) | 1<<(k>>12&63) }
