package parts

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
)

var ann = domain.Mentions{Users: map[string]ident.UserID{"ann": 1}}

// specialParts returns the parts that are not plain text, with a hashtag's tag in place of its text.
func specialParts(text string) string {
	var found []string
	for _, p := range Split(text, ann) {
		switch p.Kind {
		case Hashtag:
			found = append(found, "#"+p.Tag)
		case Mention, Link:
			found = append(found, p.Text)
		}
	}
	return strings.Join(found, " ")
}

func TestSplit(t *testing.T) {
	for text, want := range map[string]string{
		"https://x.example/@ann": "https://x.example/@ann",
		"https://x.example/#top": "https://x.example/#top",
		"bob@ann.example":        "",
		"zoé@ann.example":        "",
		"@ann@other.example":     "",
		"(@ann)":                 "@ann",
		"@ann.":                  "@ann",
		"@ANN, @ann":             "@ANN @ann",
		"@anna":                  "",
		"@annés":                 "",
		"x@ann 1#go":             "",
		"谢谢@ann帮忙":               "@ann",
		"@annさん":                 "@ann",
		"＠ann":                   "＠ann",

		"#美食，好吃。":           "#美食",
		"#美食#好吃":            "#美食",
		"#Go #go #ｇｏ ＃go":   "#go #go #go #go",
		"#schön #schon":     "#schön #schon",
		"#scho\u0308n":      "#schön",
		"#1 #2024 #2024年":   "#2024年",
		"#हिन्दी भाषा":      "#हिन्दी",
		"#ภาษาไทย":          "#ภาษาไทย",
		"#می\u200cخواهم":    "#می\u200cخواهم",
		"#\ufe0f\u20e3 key": "",

		"see https://x.example/a.":            "https://x.example/a",
		"(https://x.example/wiki/Go_(game))":  "https://x.example/wiki/Go_(game)",
		"看https://x.example/a，@ann":           "https://x.example/a @ann",
		"HTTP://X.EXAMPLE":                    "HTTP://X.EXAMPLE",
		"javascript://x ftp://x.example x.io": "",

		"#" + strings.Repeat("a", 101):  "",
		strings.Repeat("#go @ann ", 25): strings.TrimSpace(strings.Repeat("#go @ann ", Limit)),
	} {
		assert.Equal(t, want, specialParts(text), text)
	}
}

func TestLinkEndsBeforeWhatSurroundsIt(t *testing.T) {
	pairs := strings.Fields(`“” ‘’ „“ ‚‘ «» »« ‹› 「」 ｢｣ 『』 《》 【】 （） ＜＞ ⟨⟩ ⟦⟧ ❝❞ 〝〞 ＂＂ "" '' () [] {} <> ` + "``")
	for _, link := range []string{"https://x.example", "https://x.example/a", "https://x.example/?q=猫"} {
		for _, pair := range pairs {
			signs := []rune(pair)
			quoted := string(signs[0]) + link + string(signs[1])
			assert.Equal(t, link, specialParts(quoted+" ok"), quoted)
			assert.Equal(t, link+" @ann", specialParts("请看"+quoted+"这个@ann"), quoted)
		}
		for _, end := range "\u200b\u200c\u200d\u200e\u200f\u202c\u202e\u2060\u2069\u061c\u00ad\ufeff\ufe0f\u3164" +
			"\U000e0041\x00，。｡…—،؟।።～｜😀→" {
			assert.Equal(t, link, specialParts(link+string(end)), "%U", end)
			assert.Equal(t, link+" @ann", specialParts(link+string(end)+"ok@ @ann"), "%U", end)
		}
	}
}

func TestWholeLinks(t *testing.T) {
	for _, link := range []string{
		"https://x.example/css?family=A|B", "https://x.example/?a[]=1&b={2}&c=^3", "https://x.example?a=b",
		"https://x.example#top", "https://x.example./a", "http://localhost:8080/", "http://[::1]:80/a",
		"http://10.0.0.1", "https://bob:pw@x.example/a", "https://my_host.x.example", "https://münchen.example",
		"https://例え.jp/猫", "https://www.abc商店.com", "https://abc商店.com", "https://例子.中国", "https://例子.测试",
		"https://a.пример.рф", "https://x.example/Go语言", "https://x.example/McDonald's", "https://x.example/L’Été",
		"https://x.example/A–B", "https://x.example/ジョン・レノン", "https://x.example/می\u200cخواهم",
		"https://x.example/😀", "https://x.example/web/https://y.example/a", "https://x.example/a_(b_(c))",
	} {
		assert.Equal(t, link, specialParts("see "+link+"."))
	}
}

func TestTextAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]string{
		"https://x.example's idea":               "https://x.example",
		"https://x.example’s idea":               "https://x.example",
		"请看https://x.example谢谢@ann":              "https://x.example @ann",
		"https://x.exampleを見て":                   "https://x.example",
		"https://x.exampleครับ":                  "https://x.example",
		"https://x.exampleспасибо":               "https://x.example",
		"https://x.example:80입니다":                "https://x.example:80",
		"https://x.example.谢谢":                   "https://x.example",
		"https://x.example和y.example":            "https://x.example",
		"http://localhost谢谢":                     "http://localhost",
		"https://例子.中国谢谢":                        "https://例子.中国",
		"https://x.example,@ann":                 "https://x.example @ann",
		"https://x.example...ok":                 "https://x.example",
		"https://x.example/a(b":                  "https://x.example/a",
		"|https://x.example/|http://y.example/|": "https://x.example/ http://y.example/",
		"https:// https://. httpſ://x.example":   "",

		"see video.example/@ann":              "",
		"x.example/#top x.example/a/#/b":      "",
		"x.example:80/a?u=@ann x.io?u=@ann":   "",
		"ftp://x.example/@ann 10.0.0.1/@ann":  "",
		"пример.рф/@ann 看x.example/猫/@ann":    "",
		"localhost:3000/@ann x.example/é#top": "",
		"x.example/a @ann (x.example/a)#go":   "@ann #go",
		"看x.example/a谢谢@ann":                  "@ann",
		"seen x.example?@ann":                 "@ann",
		"@ann/@ann #go/#c w/@ann 1.5/@ann":    "@ann @ann #go #c @ann @ann",
		"x.example/web/https://y.example":     "https://y.example",

		"#旅行#美食#摄影#日常":       "#旅行 #美食 #摄影 #日常",
		"＃旅行＃美食＃摄影":          "#旅行 #美食 #摄影",
		"#2024#旅行#vlog#美食":   "#旅行 #vlog #美食",
		"#旅行#美食#":            "#旅行 #美食",
		"#旅行#今天很好#美食#":       "#旅行 #美食",
		"#旅行##美食#好吃":         "#旅行 #美食",
		"#go#rust #a#b#c":    "#go #a #b #c",
		"#ね〜こ #ね～こ #ね〰こ":     "#ね〜こ #ね〜こ #ね〜こ",
		"#ね~こ #ねー〜〜こ":        "#ね〜こ #ねー〜〜こ",
		"#ねこ〜 #go〜です #a~b":   "#ねこ #go #a",
		"#ﾗｰﾒﾝ #ラ―メン #ねこ―ok": "#ラーメン #ラ―メン #ねこ",
		"#ｼﾞｮﾝ･ﾚﾉﾝ #か゛き":     "#ジョン・レノン #がき",

		"#go\ufe0f #go\ufe00 #go\U000e0100 #go\u180b": "#go #go #go #go",
		"#go\u200d #g\u00ado #go\u200bx #\u200ego":    "#go #go #go #go",
		"#İzmir #I\u0307zmir #IZMIR #ızmır":           "#izmir #izmir #izmir #izmir",

		"isn&#x27;t &#X2F; &#39; it&amp;#x27;s": "",
		"#you&#me; &#xylophone;":                "#you #me #xylophone",
		"#_# (#^.^#) (#ﾟДﾟ) #\u3164":            "",
	} {
		assert.Equal(t, want, specialParts(text), text)
	}
}

func TestEmoticonsMentionNobody(t *testing.T) {
	assert.Empty(t, slices.Collect(Handles("@_@ (＠_＠;) @__@ @o@ @w@ @.@ @_- >_@ @_<")))
	assert.Equal(t, []string{"_", "o", "_o"}, slices.Collect(Handles("@_ @o, @_o")))
}

// requireWhole checks that a text's parts join to the text again.
func requireWhole(t require.TestingT, text string) {
	var joined strings.Builder
	previous := Link
	for _, p := range Split(text, ann) {
		require.NotEmpty(t, p.Text)
		require.False(t, previous == Text && p.Kind == Text, "two plain parts in a row")
		joined.WriteString(p.Text)
		previous = p.Kind
	}
	require.Equal(t, text, joined.String())
}

// pieces are what the random texts are mostly made of.
var pieces = []string{
	"@", "＠", "#", "＃", "ann", "go", "http://", "https://", "://", "x.example", ".", "/", "(", ")", ",", "，",
	" ", "\n", "_", "美食", "\u0301", "\u200d", "·", "1", "\xff", "〜", "ね", "|", "'", "?", "&", ":", "[", "\u200e",
}

func TestPartsJoinToTheirText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.StringN(0, 2, -1))
		drawn := rapid.SliceOfN(piece, 10, 200).Draw(t, "pieces")
		requireWhole(t, strings.Join(drawn, ""))
	})
}

// awkward are units whose repetition would make a careless scanner read the rest of the text again and again.
var awkward = []string{
	"@", "#", "@a", "#a", "é@a.", "@ann@a.", ".@a-", "#é", "#1", "#é#·",
	"://", "http://", "http://a(", "http://a.b/)", "http://a,", "http://a<",
	"http://a/(", "http://a/)", "a.bc/(", "a.bc?", "a.", "http://a:", "http://中.", "#ね〜", "&#x1", "#a#",
}

func FuzzSplit(f *testing.F) {
	for _, unit := range awkward {
		f.Add(strings.Repeat(unit, 50))
	}
	f.Fuzz(func(t *testing.T, text string) { requireWhole(t, text) })
}

// The time is linear if the bytes per second do not fall as the text grows.
func BenchmarkSplit(b *testing.B) {
	for _, unit := range awkward {
		for _, size := range []int{2_000, 200_000} {
			text := strings.Repeat(unit, size/len(unit))
			b.Run(fmt.Sprintf("%s/%d", strings.ReplaceAll(unit, "/", "|"), size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Split(text, ann)
				}
			})
		}
	}
}
