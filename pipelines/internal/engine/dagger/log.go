package dagger

import (
	"bufio"
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"io"
	"net"
	"strings"
	"sync"

	"faultline/pipelines/internal/engine"
)

// A step's output does not go to Dagger's streams. The engine would store it and trace it with only a secret's plain
// form masked, hold all of it in memory, and give it up only when the step ends. It comes through a tunnel to a port of
// this process instead, where the sandbox masks it as it does any engine's:
//
//	the step                             Faultline
//	its token, and a line break      →
//	                                 ←   ok
//	output, endMark, the token       →
//	                                 ←   ok
//
// An image with neither bash nor nc cannot connect. Its output goes to logFile, which is read when the step ends.

//go:embed log.sh
var logScript string

const (
	logFile = "log"
	endMark = "\x1e"
	answer  = "ok\n"
)

var errLogCut = errors.New("dagger: the step's output broke off before its end")

// logServer receives the output of all steps.
type logServer struct {
	listener net.Listener
	expected sync.Map // a *logStream by its token
}

func newLogServer() (*logServer, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s := &logServer{listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err == nil {
				go s.serve(conn)
			}
		}
	}()
	return s, nil
}

func (s *logServer) port() int { return s.listener.Addr().(*net.TCPAddr).Port }

func (s *logServer) serve(conn net.Conn) {
	defer conn.Close()
	in := bufio.NewReader(conn)
	token, err := in.ReadSlice('\n')
	if err != nil {
		return // the engine checks that the port is open
	}
	expected, found := s.expected.LoadAndDelete(strings.TrimSpace(string(token)))
	if !found {
		return
	}
	stream := expected.(*logStream)
	stream.conn <- conn
	_, _ = io.WriteString(conn, answer)
	stream.ended <- copyUntil(stream.to, in, []byte(endMark+stream.token))
	_, _ = io.WriteString(conn, answer)
}

// logStream is the output of one step.
type logStream struct {
	server *logServer
	token  string
	to     io.Writer
	conn   chan net.Conn
	ended  chan error
}

// expect returns the stream of a step that is about to start. Its close must follow.
func (s *logServer) expect(to io.Writer) *logStream {
	stream := &logStream{server: s, token: engine.Nonce(), to: to, conn: make(chan net.Conn, 1), ended: make(chan error, 1)}
	s.expected.Store(stream.token, stream)
	return stream
}

// close follows the step's end. Nothing is written once it has returned.
func (l *logStream) close() error {
	if _, neverConnected := l.server.expected.LoadAndDelete(l.token); neverConnected {
		return nil
	}
	_ = (<-l.conn).Close()
	return <-l.ended
}

// copyUntil copies up to the mark, whose first byte is nowhere else in it.
func copyUntil(to io.Writer, from io.Reader, mark []byte) error {
	buffer := make([]byte, 64<<10)
	held := 0 // bytes at the start of buffer that may begin the mark
	for {
		n, readErr := from.Read(buffer[held:])
		data := buffer[:held+n]
		if output, _, found := bytes.Cut(data, mark); found {
			_, err := to.Write(output)
			return err
		}
		if readErr != nil {
			_, err := to.Write(data)
			return cmp.Or(err, errLogCut)
		}
		sure := len(data)
		if i := bytes.LastIndexByte(data, mark[0]); i >= 0 && bytes.HasPrefix(mark, data[i:]) {
			sure = i
		}
		if _, err := to.Write(data[:sure]); err != nil {
			return err
		}
		held = copy(buffer, data[sure:])
	}
}
