package fold_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/text/fold"
)

func TestTag(t *testing.T) {
	for tag, want := range map[string]string{
		"Shop:4":     "shop:4",
		"#Go":        "go",
		"＃ＧＯ":        "go",
		"Straße":     "strasse",
		"Cafe\u0301": "café",
		"ΟΔΟΣ":       "οδοσ",
		"##x":        "#x",
		"#":          "",
	} {
		assert.Equal(t, want, fold.Tag(tag), tag)
	}
}

func TestSpellingsOfOneTag(t *testing.T) {
	for want, spellings := range map[string][]string{
		"go":          {"go\ufe0f", "g\U000e0100o", "\u200e#go\u202c", "g\u200do", "go\u200c", "g\u00ado"},
		"diyarbakir":  {"DİYARBAKIR", "Diyarbakır", "di\u0307yarbakir"},
		"é":           {"e\ufe0f\u0301"},
		"ね〜こ":         {"ね～こ", "ね~こ", "ね〰\ufe0fこ"},
		"a~b":         {"a～b"},
		"می\u200cرود": {"\u200cمی\u200cرود\u200c"},
		"❤\u200d🔥":    {"❤\ufe0f\u200d🔥"},
		"🏴\U000e0067": nil,
	} {
		for _, tag := range append(spellings, want) {
			assert.Equal(t, want, fold.Tag(tag), "%+q", tag)
		}
	}
}

func TestTerms(t *testing.T) {
	for name, want := range map[string][]string{
		"Ada  Lovelace": {"ada lovelace", "lovelace"},
		"Jean-Luc (JL)": {"jean-luc (jl)", "luc (jl)", "(jl)", "jl)"},
		"José İnan":     {"jose inan", "inan"},
		"田中Taro":        {"田中taro", "中taro", "taro"},
		"김민수":           {"김민수", "민수", "수"},
		"ｶﾞｸ":           {"ガク", "ク"},
		"राम कुमार":     {"राम कुमार", "कुमार"},
		"🌸 x":           {"🌸 x", "x"},
		" ":             nil,
	} {
		assert.ElementsMatch(t, want, fold.Terms(name), name)
	}
}

func TestLongNameIsFoundByItself(t *testing.T) {
	name := strings.Repeat("\U00020000", 63) + "\uFDFA"
	assert.Contains(t, fold.Terms(name), fold.Query(name))
	for _, term := range fold.Terms(name) {
		assert.True(t, utf8.ValidString(term) && len(term) <= 251, term)
	}
}
