package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"nhooyr.io/websocket"
	"nhooyr.io/websocket/wsjson"

	"github.com/simtbox/simtbox/e2e/e2etest"
)

// Offline, Firefox still reaches the loopback. These keep it from trying anything else.
const firefoxPreferences = `user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("network.proxy.type", 0);
user_pref("intl.accept_languages", "en-US");
`

// firefox drives a tab by WebDriver BiDi.
type firefox struct {
	ctx      context.Context
	socket   *websocket.Conn
	tab      string
	commands int
	// problems are the errors and warnings on the console.
	problems []string
}

type object = map[string]any

func openInFirefox(t *testing.T, url string) (*page, *firefox) {
	t.Helper()
	profile := e2etest.Folder(t, map[string]string{"user.js": firefoxPreferences})
	f := &firefox{ctx: context.WithoutCancel(t.Context())}
	p := &page{t: t, driver: f}
	process := exec.CommandContext(f.ctx, "firefox-esr", "--headless", "--offline", "--no-remote", "--profile", profile, "--remote-debugging-port", "0")
	process.Env, process.SysProcAttr = append(os.Environ(), "HOME="+profile), &syscall.SysProcAttr{Setpgid: true}
	p.must(process.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-process.Process.Pid, syscall.SIGKILL)
		_ = process.Wait()
	})

	var server struct {
		Port int `json:"ws_port"`
	}
	for deadline := time.Now().Add(*patience); server.Port == 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("Firefox has not started")
		}
		written, _ := os.ReadFile(filepath.Join(profile, "WebDriverBiDiServer.json"))
		_ = json.Unmarshal(written, &server)
	}
	p.must(f.connect(server.Port))
	t.Cleanup(func() {
		if t.Failed() {
			p.saveScreenshot("failed-" + t.Name())
		}
		_ = f.socket.CloseNow()
		for _, problem := range f.problems {
			t.Errorf("on the console: %s", problem)
		}
	})
	p.must(f.navigate(url))
	p.await(editor)
	return p, f
}

func (f *firefox) connect(port int) (err error) {
	if f.socket, _, err = websocket.Dial(f.ctx, fmt.Sprintf("ws://127.0.0.1:%d/session", port), nil); err != nil { //nolint:bodyclose // Dial does
		return err
	}
	f.socket.SetReadLimit(-1)
	var tab struct{ Context string }
	err = errors.Join(
		f.call("session.new", object{"capabilities": object{}}, nil),
		f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil),
		f.call("browsingContext.create", object{"type": "tab"}, &tab),
	)
	f.tab = tab.Context
	return errors.Join(err, f.call("browsingContext.setViewport", object{"context": f.tab, "viewport": object{"width": 1280, "height": 720}}, nil))
}

// call waits for a command's result, and notes the events that come before it.
func (f *firefox) call(method string, params object, result any) error {
	ctx, cancel := context.WithTimeout(f.ctx, *patience)
	defer cancel()
	f.commands++
	if err := wsjson.Write(ctx, f.socket, object{"id": f.commands, "method": method, "params": params}); err != nil {
		return err
	}
	for {
		message := struct {
			Type, Message string
			Result        any
			Params        struct{ Level, Text string }
		}{Result: result}
		switch err := wsjson.Read(ctx, f.socket, &message); {
		case err != nil:
			return fmt.Errorf("%s: %w", method, err)
		case message.Type == "error":
			return fmt.Errorf("%s: %s", method, message.Message)
		case message.Type == "success":
			return nil
		case message.Params.Level == "error" || message.Params.Level == "warn":
			f.problems = append(f.problems, message.Params.Text)
		}
	}
}

func (f *firefox) navigate(url string) error {
	return f.call("browsingContext.navigate", object{"context": f.tab, "url": url, "wait": "complete"}, nil)
}

func (f *firefox) evaluate(expression string) (string, error) {
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	err := f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.tab}, "awaitPromise": true}, &answer)
	if answer.ExceptionDetails != nil {
		return "", errors.New(answer.ExceptionDetails.Text)
	}
	return answer.Result.Value, err
}

func (f *firefox) act(device string, actions ...object) error {
	return f.call("input.performActions", object{"context": f.tab, "actions": []object{{"type": device, "id": device, "actions": actions}}}, nil)
}

func (f *firefox) clickAt(x, y float64) error {
	return f.act("pointer", object{"type": "pointerMove", "x": x, "y": y}, object{"type": "pointerDown", "button": 0}, object{"type": "pointerUp", "button": 0})
}

// WebDriver's codes for keys without a character.
const (
	keyEnter   = "\ue007"
	keyShift   = "\ue008"
	keyControl = "\ue009"
	keyEscape  = "\ue00c"
	keyLeft    = "\ue012"
	keyEnd     = "\ue010"
)

// keys presses each chord's keys together, and then the next chord's.
func (f *firefox) keys(chords ...string) error {
	var actions []object
	for _, chord := range chords {
		for _, motion := range []string{"keyDown", "keyUp"} {
			for _, key := range chord {
				actions = append(actions, object{"type": motion, "value": string(key)})
			}
		}
	}
	return f.act("key", actions...)
}

func (f *firefox) typeText(text string) error { return f.keys(strings.Split(text, "")...) }

func (f *firefox) typeOver(text string) error {
	return errors.Join(f.keys(keyControl+"a"), f.typeText(text))
}

func (f *firefox) picture(whole bool) ([]byte, error) {
	var shot struct{ Data []byte }
	origin := map[bool]string{false: "viewport", true: "document"}[whole]
	err := f.call("browsingContext.captureScreenshot", object{"context": f.tab, "origin": origin}, &shot)
	return shot.Data, err
}
