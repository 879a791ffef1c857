package version

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestOrder(t *testing.T) {
	for _, chain := range []string{
		"8u92 8u432 11.0.2 17 24.08.1 24.10.0 25.02.0",
		"2.13.0-M5 2.13.0-M10 2.13.0-RC1 2.13.0-SNAPSHOT 2.13.0 2.13.0.post1 2.13.0.1 v2.13.1",
		"3.9 3.10 3.99999999999999999999999 debian9 debian12 ubuntu22.04",
		"24.10.0 24.12.0-20241105.093012-9 24.12.0-20241105.101500-10 24.12.0-20241106.000001-11 24.12.0",
		"4.0.0.dev1 4.0.0a1 4.0.0-preview1 4.0.0-preview2 4.0.0rc1 4.0.0",
		"M5 M10 RC1",
		"20131218 20180712 1!152.20180717 1!152.20180806 1!164.3095 2!0.1rc1 2!0.1 10!0",
		"9.9-1 1:1.2.13.dfsg-1 1:1.3~rc1-1 1:1.3-1~bpo12+1 1:1.3-1 1:1.3-1+b1 1:1.3-1+deb12u1 1:1.3-2 1:1.3-10 2:0.1",
		"1.0~~ 1.0~git20240101 1.0~beta1 1.0~rc1 1.0",
		"9_181 9.0.4_11 11_28 11.0.2_9 17_35-jdk 17.0.8_7-jdk 17.0.8.1_1-jdk 21_35 21.0.1_12 21.0.8_9 21.0.8_10 22_36",
		"21-ea+35 21 21+9 21+35 21.0.1+12 21.0.8+9 21.0.8+9.1",
		"8u92-b14 8u422 8.0.425 8u432-ea-b01 8u432-b06 8u432b07 8u432-b10 8u442 11",
		"1.8.0_92-b14 1.8.0_432 1.8.0_432-b06 1.8.0_442",
		"7_9_8 7_20 7_20_1 7_30 7_30_1 9_6_24 10_1_1 10_2 12_9 12_22 12_30_1 2024_12 2024_35",
		"7.3_9 7.3.10 7.3_60 7.3_60.0.1",
		"1.0.2 1.0.2u 1.0.2za 1.1.1-pre9 1.1.1 1.1.1a 1.1.1b 1.1.1c 1.1.1l 1.1.1m 1.1.1w 2024b 2025a 2025b",
		"1.0.dev1 1.0a1.dev1 1.0a1 1.0b6 1.0b6.post1 1.0c1 1.0rc2 1.0 1.0+ubuntu1 1.0+5 1.0.post1.dev1 1.0.post1 1.0.post10 1.0.1",
		"1.2 1.2-3-g1a2b3c4 1.2-10-gb123456 1.3",
	} {
		names := strings.Fields(chain)
		for i, a := range names {
			for _, b := range names[i+1:] {
				if Compare(a, b) >= 0 || Compare(b, a) <= 0 {
					t.Errorf("want %s < %s", a, b)
				}
			}
		}
	}
	for _, pair := range [][2]string{{"3.5", "3.5.0"}, {"v1.2", "1.2"}, {"4.1.0.Final", "4.1.0"},
		{"0!1.2", "1.2"}, {"1!2", "1:2"}, {"21_35", "21+35"}, {"8u432-b06", "8.0.432+6"}, {"8_5_0", "8.5"}} {
		if Compare(pair[0], pair[1]) != 0 {
			t.Errorf("want %s = %s", pair[0], pair[1])
		}
	}
}

func TestPrerelease(t *testing.T) {
	for name, want := range map[string]bool{
		"2.7.0-rc2": true, "24.12-SNAPSHOT": true, "2.13.0-M5": true, "4.0.0-preview1": true, "25.02.00a123": true,
		"1.0-20241105.093012-9": true, "2.7.0": false, "8u432": false, "33.0-jre": false, "12.6.0-devel-ubuntu22.04": false, "main": false,
		"1.0b6": true, "1.0c1": true, "2.3.3-b01": true, "1!2.0rc1": true, "1.0~git1": true, "8u432-ea-b01": true, "22+12-ea-beta": true,
		"8u432-b06": false, "1.8.0_432-b06": false, "2025b": false, "1.1.1m": false, "2025b-0+deb12u1": false, "1.0-1+b1": false,
		"17.0.15+6-1~deb12u1": false, "1.2-3-g1a2b3c4": false, "1.2-18269ea": false, "1.0+a1": false, "37~deb12u1": false, "1.0.post1": false,
	} {
		if got := IsPrerelease(name); got != want {
			t.Errorf("IsPrerelease(%s) = %v", name, got)
		}
	}
}

func TestSeries(t *testing.T) {
	for name, want := range map[string]string{"2.12.18": "2.12", "24.08.1": "24.08", "17": "17", "v3.0-rc1": "3.0", "4-rc1": "4",
		"1!164.3095": "164.3095", "21_35": "21", "21.0.8_9": "21.0", "8_5_0": "8.5", "8u432": "8.432", "off": ""} {
		if got := Series(name, 2); got != want {
			t.Errorf("Series(%s) = %q, want %q", name, got, want)
		}
	}
}

func TestPattern(t *testing.T) {
	for _, c := range []struct{ pattern, yes, no string }{
		{"3.5", "3.5", "3.5.0 3.50"},
		{"2.12.*", "2.12.18", "2.13.1 2.120"},
		{"<=3.5", "3.5.6 3.4 3", "3.6 4.0.0-preview1 latest"},
		{">3.5", "3.6", "3.5.6"},
		{">=2.7 <3", "2.7.0-rc2 2.8.5", "2.6.1 3.0.0-rc1 3"},
		{">= 2.7.0, != 2.8", "2.7.0 2.9", "2.7.0-rc2 2.8.5"},
		{"<17", "8u432 11.0.2", "17 17.0.9 off"},
		{">=1!152 <1!164", "1!152.2 1!161.3030", "20180712 160 1!164.3095"},
		{">=21 <21.0.2", "21_35 21.0.1_12", "21.0.2_13 20.0.2_9"},
		{">8u400 <=8u432", "8u402-b06 8u432-b06 8.0.412", "8u392-b08 8u442"},
		{"<=1.8.0_432", "1.8.0_92 1.8.0_432-b06", "1.8.0_442"},
		{"!=off", "on 1", "off"},
		{"-Dx=[1]*", "-Dx=[1]/y", "-Dx=1"},
	} {
		p, err := ParsePattern(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for want, names := range map[bool]string{true: c.yes, false: c.no} {
			for _, name := range strings.Fields(names) {
				if p.Match(name) != want {
					t.Errorf("%q matches %s: want %v", c.pattern, name, want)
				}
			}
		}
	}
	for _, bad := range []string{">=", ">=x", ">=1 2", "=>2", "<<3"} {
		if _, err := ParsePattern(bad); err == nil {
			t.Errorf("%q: want an error", bad)
		}
	}
}

// Sorting puts every pair in order only if the order is transitive.
func TestOrderIsTotal(t *testing.T) {
	starts := []string{"1", "8", "21", "1!1", "1:8", "v1", "1.8.0", "x"}
	pieces := strings.Fields(". . - _ + ~ u 0 1 01 35 a b c m w rc ea post final SNAPSHOT g1a2b3c4 -20241105.093012-9 !")
	random := rand.New(rand.NewPCG(1, 2))
	names := make([]string, 600)
	for i := range names {
		names[i] = starts[random.IntN(len(starts))]
		for range random.IntN(6) {
			names[i] += pieces[random.IntN(len(pieces))]
		}
	}
	Sort(names)
	for i, a := range names {
		tied := true
		for j := i + 1; j < len(names); j++ {
			b := names[j]
			tied = tied && Compare(names[j-1], b) == 0
			if c := Compare(a, b); c > 0 || (c == 0) != tied || Compare(b, a) != -c {
				t.Fatalf("%q and %q are out of order", a, b)
			}
		}
	}
}

func FuzzCompare(f *testing.F) {
	f.Add("1.0-rc1", "1.0", "8u432")
	f.Add("a01", "a1", "a1b")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if Compare(a, a) != 0 || Compare(a, b) != -Compare(b, a) {
			t.Fatalf("%q and %q are not ordered", a, b)
		}
		if Compare(a, b) <= 0 && Compare(b, c) <= 0 && Compare(a, c) > 0 {
			t.Fatalf("%q <= %q <= %q is not transitive", a, b, c)
		}
		if Is(a) == (Series(a, 2) == "") {
			t.Fatalf("Series(%q) = %q", a, Series(a, 2))
		}
		if p, err := ParsePattern(a); err == nil && !p.Match(a) {
			t.Fatalf("%q does not match its own text", a)
		}
	})
}
