package words_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/text/words"
)

func phrase(t testing.TB, s string) words.Phrase {
	p, ok := words.ParsePhrase(s)
	require.True(t, ok, "%+q has no word", s)
	return p
}

const (
	wales    = "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f"
	scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
)

func TestHas(t *testing.T) {
	type texts = []string
	for _, c := range []struct {
		phrase    string
		in, notIn texts
	}{
		{"ai", texts{"AI art", "#ai", "(ＡＩ)", "AI's", "a\u200bi", "用AI画"}, texts{"said", "j'ai faim", "j’ai", "aim"}},
		{"we are", texts{"We\nare in LA", "we, are"}, texts{"are we", "we all are", "weare", "we aren't"}},
		{"c++", texts{"with c++ and"}, texts{"cc"}},
		{"lib@78", texts{"and lib@78"}, texts{"lib@789", "lib"}},
		{"3.14", texts{"is 3.14."}, texts{"3 14", "3.141"}},
		{"fanline", texts{"Fanline™", "Fanline´s"}, nil},
		{"мой", texts{"МОЙ"}, texts{"мои"}},
		{"कम", texts{"कम है"}, texts{"काम", "कमी"}},
		{"iphone", texts{"用iPhone拍的", "iPhone을", "ใช้iPhoneถ่าย"}, texts{"iPhones"}},
		{"用iphone拍", texts{"我用 iPhone 拍的"}, texts{"用iPhone去拍"}},
		{"剧透", texts{"有剧透慎入", "剧\u200b透"}, texts{"剧，透"}},
		{"锅", texts{"我想吃火锅了"}, nil},
		{"上海", texts{"去上海玩"}, texts{"海上日出", "早上。海边", "早上 海边", "上🚨海"}},
		{"스포 주의", texts{"스포 주의!", "스포츠 강스포주의보"}, texts{"스포츠 주의"}},
		{"ねこ", texts{"ねこさんです"}, texts{"ねご", "ねこ\u3099"}},
		{"ラーメン", texts{"味噌ﾗｰﾒﾝ屋"}, texts{"ラメン"}},
		{"ข้าว", texts{"กินข้าวกัน"}, texts{"ขาว"}},
		{"🚨", texts{"🚨news", "a🚨🚨b", "🚨\ufe0f", "🚨\u200dnews"}, texts{"news"}},
		{"❤", texts{"I❤\ufe0fNY", "❤\ufe0e"}, texts{"❤\ufe0f\u200d🔥"}},
		{"👍🏽", texts{"ok👍🏽👍"}, texts{"👍", "👍🏿"}},
		{"👩", texts{"👨👩"}, texts{"👨\u200d👩\u200d👧", "👩🏽"}},
		{"🇸🇪", texts{"🇺🇸🇸🇪"}, texts{"🇺🇸🇪🇸"}},
		{wales, texts{"go" + wales}, texts{scotland, "🏴"}},
		{"1\ufe0f\u20e3", texts{"a1\u20e3b"}, texts{"1"}},
		{"\U0001fae9", texts{"so\U0001fae9"}, nil}, // This emoji is newer than Go's tables.
	} {
		for _, text := range c.in {
			assert.True(t, words.Of(text).Has(phrase(t, c.phrase)), "%q in %q", c.phrase, text)
		}
		for _, text := range c.notIn {
			assert.False(t, words.Of(text).Has(phrase(t, c.phrase)), "%q in %q", c.phrase, text)
		}
	}
}

func TestNoPhraseMatchesAcrossTexts(t *testing.T) {
	text := words.Of("the season", "finale 上", "海")
	assert.True(t, text.Has(phrase(t, "season")) && text.Has(phrase(t, "finale")))
	for _, s := range []string{"season finale", "上海", "上 海"} {
		assert.False(t, text.Has(phrase(t, s)), s)
	}
}

func TestComparedForm(t *testing.T) {
	for want, spellings := range map[string][]string{
		"cafe noir": {"Café  Noir", "#CAFE\u0301, @noir!", "ｃａｆé’s no\u00adir"},
		"isik":      {"IŞIK", "ışık", "İşik"},
		"lodz":      {"Łódź"},
		"strasse":   {"Straße"},
		"1990":      {"1990's"},
		"j'ai":      {"J’ai"},
		"用 ai 画 图":  {"用AI画，图"},
		"❤\u200d🔥":  {"❤\ufe0f\u200d🔥", "❤\u200d🔥's"},
	} {
		for _, s := range append(spellings, want) {
			assert.Equal(t, want, phrase(t, s).String(), s)
		}
	}
}

func TestPhraseWithoutWords(t *testing.T) {
	for _, s := range []string{"", " ", `"`, "%", "-", "__", "#", "。", "\u200b\ufe0f", "\u0301", "\xff", "\u3164"} {
		p, ok := words.ParsePhrase(s)
		assert.False(t, ok, "%+q", s)
		assert.False(t, words.Of(s, "a").Has(p))
	}
	assert.False(t, words.Text{}.Has(phrase(t, "a")))
}

func TestAnyRunOfWordsIsFound(t *testing.T) {
	spaced := strings.Fields("we LA don't Ann's Éire 3.14 x_y İzmir мой हिन्दी שלום ＡＩ ﬁn")
	unspaced := strings.Fields("上 海 ね こ ラ ー 스 포 ก ข้ ລ ក မ 🚨 👍🏽 🇸🇪 ❤\ufe0f 👨\u200d👩\u200d👧")
	gaps := []string{" ", ", ", "\n", "-", " #", "。", "” ", "/"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 2000 {
		units := make([]string, 1+random.IntN(30))
		for i := range units {
			units[i] = pick([]string{pick(spaced) + pick(gaps), pick(unspaced) + pick(gaps), pick(unspaced)})
		}
		from := random.IntN(len(units))
		text, run := strings.Join(units, ""), strings.Join(units[from:from+1+random.IntN(len(units)-from)], "")
		require.True(t, words.Of("title", text).Has(phrase(t, run)), "%q in %q", run, text)
		for _, query := range []words.Query{words.ParseQuery(run), words.ParseQuery(`"` + run + `"`)} {
			require.True(t, query.Matches(words.Of("title", text)), "%q in %q", run, text)
			require.Subset(t, words.Terms("title", text), query.Terms, "%q in %q", run, text)
		}
	}
}

func FuzzWords(f *testing.F) {
	for _, s := range []string{"j'ai 1's", "用iPhone拍，的", "❤\ufe0f\u200d🔥\u0e34", wales, "#\u20e3\xff", "\ufdfa"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		p, ok := words.ParsePhrase(s)
		require.Equal(t, ok, p.String() != "")
		require.Equal(t, ok, words.Of(s).Has(p))
		require.Equal(t, ok, words.Of("title", "a. "+s+" .z").Has(p))
	})
}

// The index must never miss a text that matches.
func FuzzTerms(f *testing.F) {
	f.Add("用iPhone拍，的", 3, 12)
	f.Add(`กินข้าว "we are" ㊗ 🈀ー`, 9, 40)
	f.Fuzz(func(t *testing.T, text string, from, to int) {
		if from < 0 || from > to || to > len(text) {
			return
		}
		if query := words.ParseQuery(text[from:to]); query.Matches(words.Of(text)) {
			require.Subset(t, words.Terms(text), query.Terms)
		}
	})
}

// Terms are stored, so they must not change.
func TestTermsAreStable(t *testing.T) {
	assert.Equal(t, []words.Term{0x352441c2}, words.Terms("ABC"))
	assert.Len(t, words.Terms("上海上"), 4, "two characters and two pairs")
}

func TestHasDoesNotAllocate(t *testing.T) {
	text, p := words.Of("강스포주의 news"), phrase(t, "스포 주의 news")
	assert.Zero(t, testing.AllocsPerRun(10, func() { text.Has(p) }))
}

// One operation checks 200 phrases against a text of 60 words.
func BenchmarkHas(b *testing.B) {
	var content string
	for i := range 60 {
		content += fmt.Sprintf("word%d ", i)
	}
	var phrases []words.Phrase
	for i := range 200 {
		phrases = append(phrases, phrase(b, fmt.Sprint("muted", i)))
	}
	text := words.Of(content)
	for b.Loop() {
		for _, p := range phrases {
			text.Has(p)
		}
	}
}
