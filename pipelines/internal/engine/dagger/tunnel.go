package dagger

import (
	"context"
	"sync"

	sdk "dagger.io/dagger"
)

// tunnel leads from a session's containers to the log server. No container is bound to it, since a binding is part of a
// step's cache key and differs in each session. A service that is running can be reached by its name all the same.
type tunnel struct {
	mu      sync.Mutex
	service *sdk.Service
	host    string
}

// openTunnel returns the name by which a step reaches the log server.
func (s *session) openTunnel(ctx context.Context) (host string, err error) {
	t := &s.tunnel
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.host != "" {
		return t.host, nil
	}
	ports := []sdk.PortForward{{Backend: s.logs.port(), Frontend: s.logs.port(), Protocol: sdk.NetworkProtocolTcp}}
	t.service, err = s.client.Host().Service(ports, sdk.HostServiceOpts{Host: "127.0.0.1"}).Start(ctx)
	if err == nil {
		t.host, err = t.service.Hostname(ctx)
	}
	return t.host, brief(err)
}

func (s *session) closeTunnel(ctx context.Context) {
	t := &s.tunnel
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.service != nil {
		_, _ = t.service.Stop(ctx) // or else with the session
	}
}
