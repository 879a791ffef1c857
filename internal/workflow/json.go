package workflow

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

var looseToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'[^'\\]*'|[\w$]+\s*:`)

// fromJSON reads JSON as GitHub does, which also takes keys with no quotes and text in single quotes.
func fromJSON(source string) (v *value, ok bool) {
	strict := looseToken.ReplaceAllStringFunc(source, func(token string) string {
		switch token[0] {
		case '"':
			return token
		case '\'':
			return jsonText(token[1 : len(token)-1])
		}
		return jsonText(strings.TrimSpace(strings.TrimSuffix(token, ":"))) + ":"
	})
	if !json.Valid([]byte(strict)) {
		return nil, false
	}
	decoder := json.NewDecoder(strings.NewReader(strict))
	decoder.UseNumber()
	return readJSON(decoder), true
}

// readJSON reads one value of valid JSON. It goes by tokens, to keep the order of keys.
func readJSON(decoder *json.Decoder) *value {
	token, _ := decoder.Token()
	switch token := token.(type) {
	case bool:
		return boolValue(token)
	case json.Number:
		return &value{kind: number, text: token.String()}
	case string:
		return &value{kind: text, text: token, quoted: true}
	case json.Delim:
		v := &value{kind: list}
		if token == '{' {
			v.kind = object
		}
		for decoder.More() {
			key := strconv.Itoa(len(v.fields))
			if v.is(object) {
				key = readJSON(decoder).str()
			}
			v.fields = append(v.fields, field{key, readJSON(decoder)})
		}
		_, _ = decoder.Token() // the closing bracket
		return v
	}
	return &value{}
}

// toJSON has GitHub's layout: one item a line.
func toJSON(v *value, margin string) string {
	switch {
	case v.is(null):
		return "null"
	case v.is(text):
		return jsonText(v.text)
	case !v.compound():
		return v.printed()
	}
	brackets := "[]"
	if v.is(object) {
		brackets = "{}"
	}
	var items []string
	for _, f := range v.fields {
		item := toJSON(f.value, margin+"  ")
		if v.is(object) {
			item = jsonText(f.key) + ": " + item
		}
		items = append(items, "\n"+margin+"  "+item)
	}
	if items == nil {
		return brackets
	}
	return brackets[:1] + strings.Join(items, ",") + "\n" + margin + brackets[1:]
}

func jsonText(s string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // any string can be encoded
	return strings.TrimSuffix(out.String(), "\n")
}
