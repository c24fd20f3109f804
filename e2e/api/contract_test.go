package api_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"
)

type contract struct {
	document *openapi3.T
	router   routers.Router
}

func init() {
	openapi3filter.RegisterBodyDecoder("application/wasm", openapi3filter.FileBodyDecoder)
	openapi3filter.RegisterBodyDecoder(binaryType, openapi3filter.FileBodyDecoder)
}

func loadContract(t *testing.T, server string) *contract {
	t.Helper()
	response, err := plainHTTP.Get(server + "/api/v1/openapi.json")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	document, err := openapi3.NewLoader().LoadFromIoReader(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	document.Servers = nil
	router, err := legacy.NewRouter(document)
	if err != nil {
		t.Fatal(err)
	}
	return &contract{document, router}
}

// checkExchange wants every answer to be as documented, and no request to
// succeed that the document forbids.
func (c *contract) checkExchange(request *http.Request, body []byte, a answer) error {
	route, params, err := c.router.FindRoute(request)
	if err != nil {
		if strings.HasPrefix(request.URL.Path, "/api/") && a.code < 300 && request.Method != http.MethodOptions {
			return fmt.Errorf("the route is not in the document: %w", err)
		}
		return nil
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true}
	input := &openapi3filter.RequestValidationInput{Request: request, PathParams: params, Route: route, Options: options}
	request.Body = io.NopCloser(bytes.NewReader(body))
	if a.code < 300 {
		if err := openapi3filter.ValidateRequest(context.Background(), input); err != nil {
			return err
		}
	}
	if err := openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: a.code, Header: a.header, Body: io.NopCloser(bytes.NewReader(a.body)), Options: options,
	}); err != nil {
		return err
	}
	var value any
	if documented := route.Operation.Responses.Status(a.code); documented != nil && json.Unmarshal(a.body, &value) == nil {
		if content := documented.Value.Content.Get("application/json"); content != nil && !strings.Contains(route.Path, "/shares") && !strings.HasSuffix(route.Path, "/trace") {
			return undocumented(value, []*openapi3.SchemaRef{content.Schema}, "answer")
		}
	}
	return nil
}

func (c *contract) checkEvent(message []byte) error {
	var value any
	schema := c.document.Components.Schemas["Event"]
	if err := json.Unmarshal(message, &value); err != nil {
		return err
	}
	return errors.Join(schema.Value.VisitJSON(value), undocumented(value, []*openapi3.SchemaRef{schema}, "event"))
}

// undocumented finds a field that none of the schemas names. The schemas
// themselves allow more, so that clients do.
func undocumented(value any, schemas []*openapi3.SchemaRef, path string) error {
	var items []*openapi3.SchemaRef
	properties := map[string][]*openapi3.SchemaRef{}
	for i := 0; i < len(schemas); i++ {
		schema := schemas[i].Value
		schemas = append(append(append(schemas, schema.AllOf...), schema.AnyOf...), schema.OneOf...)
		for name, property := range schema.Properties {
			properties[name] = append(properties[name], property)
		}
		if schema.Items != nil {
			items = append(items, schema.Items)
		}
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			if err := undocumented(item, items, path+"[]"); err != nil {
				return err
			}
		}
	case map[string]any:
		for name, member := range value {
			if len(properties) > 0 && properties[name] == nil {
				return fmt.Errorf("%s.%s is not in the document", path, name)
			} else if err := undocumented(member, properties[name], path+"."+name); err != nil {
				return err
			}
		}
	}
	return nil
}
