package main

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// language generates texts whose words follow Zipf's law: the word of rank r is 1/r as frequent as the first.
type language struct {
	words []string // by rank
	// cumulative has, for each rank, the sum of the weights up to it.
	cumulative []float64
	separator  string
}

const (
	vocabulary   = 50_000
	wordsOfABlog = 20
)

func newLanguage(separator string, spell func(rank int) string) language {
	l := language{separator: separator}
	sum := 0.0
	for rank := range vocabulary {
		sum += 1 / float64(rank+1)
		l.words, l.cumulative = append(l.words, spell(rank)), append(l.cumulative, sum)
	}
	return l
}

// latin spells each rank in syllables. Its words are long enough for MySQL's full-text index, and none is a stop word.
func latin() language {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	const syllables = len(consonants) * len(vowels)
	return newLanguage(" ", func(rank int) string {
		var word []byte
		for n := rank + syllables; n > 0; n /= syllables {
			word = append(word, consonants[n%syllables/len(vowels)], vowels[n%len(vowels)])
		}
		return string(word)
	})
}

// chinese has words of two among 3,000 characters, and no spaces.
func chinese() language {
	random := seededRandom()
	character := func() string { return string('一' + random.Int32N(3000)) }
	return newLanguage("", func(int) string { return character() + character() })
}

func (l language) text(random *rand.Rand) string {
	words := make([]string, wordsOfABlog)
	for i := range words {
		rank, _ := slices.BinarySearch(l.cumulative, random.Float64()*l.cumulative[len(l.cumulative)-1])
		words[i] = l.words[rank]
	}
	return strings.Join(words, l.separator)
}

// corpus generates blogs of which a tenth are in Chinese.
type corpus struct{ latin, chinese language }

func newCorpus() corpus { return corpus{latin: latin(), chinese: chinese()} }

func (c corpus) text(random *rand.Rand) string {
	if random.IntN(10) == 0 {
		return c.chinese.text(random)
	}
	return c.latin.text(random)
}
