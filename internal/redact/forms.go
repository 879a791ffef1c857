package redact

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// minPart keeps a short part of a secret, such as the line with a JSON document's brace, from being masked alone.
	minPart = 8
	// minEncoded is the length of the base64 that six bytes decide. Shorter text would match by chance.
	minEncoded = 7
	// wrapAfter is how much of a wrapped form must come before a line break. Without it, any line of a live log
	// that ends in the form's first letter would be held back until the next line.
	wrapAfter = 4
)

// form is a text that gives a secret away.
type form struct {
	text    string
	wrapped bool // its encoder may break it into lines
}

// formsOf returns the value, its lines, and the encodings of it that are not escapes of single characters.
func formsOf(value string) []form {
	if value == "" {
		return nil
	}
	var forms []form
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		if len(line) >= minPart {
			forms = append(forms, form{text: line})
		}
	}
	for _, text := range append(inOtherCharsets(value), value) {
		inCDATA := strings.ReplaceAll(text, "]]>", "]]]]><![CDATA[>")
		forms = append(forms, form{text: text}, form{text: inCDATA})
	}
	hexadecimal := hex.EncodeToString([]byte(value))
	encoded := append(inBase64(value), hexadecimal, strings.ToUpper(hexadecimal))
	if latin := inLatin1(value); latin != value {
		encoded = append(encoded, inBase64(latin)...) // as Python's requests writes Basic authentication
	}
	for _, text := range encoded {
		if len(text) >= minEncoded {
			forms = append(forms, form{text: text, wrapped: true})
		}
		// This one matches where the line breaks too early in the whole.
		if len(text) >= minEncoded+wrapAfter-1 {
			forms = append(forms, form{text: text[wrapAfter-1:], wrapped: true})
		}
	}
	return forms
}

// inBase64 allows for the three places in a group at which the value may start, as it does after "user:".
func inBase64(value string) []string {
	var texts []string
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		for before := range 3 {
			padded := encoding.EncodeToString([]byte(strings.Repeat("\x00", before) + value))
			// A character holds six bits. These are the ones whose bits are all the value's.
			first := (before*8 + 5) / 6
			end := (before + len(value)) * 8 / 6
			texts = append(texts, padded[first:end], padded[first:])
		}
	}
	return texts
}

// inOtherCharsets returns the value as a program writes it that does not use UTF-8. A JVM in a container with no
// locale is one: it turns each byte that is not ASCII into U+FFFD, and prints that as "?".
func inOtherCharsets(value string) []string {
	var wide []byte
	for _, unit := range utf16.Encode([]rune(value)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	texts := []string{strings.TrimSuffix(string(wide), "\x00")}
	if len(replaceNonASCII(value, func(string) string { return "" })) < minPart {
		return texts
	}
	return append(texts,
		inLatin1(value),
		replaceNonASCII(value, func(string) string { return "?" }),
		replaceNonASCII(value, func(char string) string { return strings.Repeat("?", len(char)) }),
		replaceNonASCII(value, func(char string) string { return strings.Repeat("\uFFFD", len(char)) }),
	)
}

func inLatin1(value string) string {
	return replaceNonASCII(value, func(char string) string {
		if r, _ := utf8.DecodeRuneInString(char); r <= 0xFF {
			return string([]byte{byte(r)})
		}
		return "?"
	})
}

func replaceNonASCII(value string, replace func(char string) string) string {
	var out strings.Builder
	for _, char := range strings.Split(value, "") {
		if char[0] >= utf8.RuneSelf {
			char = replace(char)
		}
		out.WriteString(char)
	}
	return out.String()
}
