package awstest

import (
	"cmp"
	"fmt"
	"html"
	"net/url"
	"reflect"
	"strconv"
	"strings"
)

// The SDK's types are named almost as on the wire, so reflection can turn them
// round: read what a client writes, and write what it reads.

// decodeQuery reports whether the form had anything under the key.
func decodeQuery(form url.Values, key string, into reflect.Value) (found bool) {
	if key != "" && !hasPrefix(form, key) {
		return false
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		decodeQuery(form, key, into.Elem())
	case reflect.Struct:
		for field, value := range into.Fields() {
			name := strings.TrimPrefix(key+"."+field.Name, ".")
			switch {
			case !field.IsExported():
			case value.Kind() != reflect.Slice:
				decodeQuery(form, name, value)
			case field.Name == "Resources":
				decodeQuery(form, "ResourceId", value)
			case !decodeQuery(form, name+".member", value):
				decodeQuery(form, strings.TrimSuffix(name, "s"), value)
			}
		}
	case reflect.Slice:
		for i := 1; ; i++ {
			item := reflect.New(into.Type().Elem()).Elem()
			if !decodeQuery(form, key+"."+strconv.Itoa(i), item) {
				break
			}
			into.Set(reflect.Append(into, item))
		}
	case reflect.String:
		into.SetString(form.Get(key))
	case reflect.Bool:
		into.SetBool(form.Get(key) == "true")
	case reflect.Int32:
		number, _ := strconv.Atoi(form.Get(key)) // The SDK wrote it.
		into.SetInt(int64(number))
	}
	return true
}

func hasPrefix(form url.Values, prefix string) bool {
	for key := range form {
		if key == prefix || strings.HasPrefix(key, prefix+".") {
			return true
		}
	}
	return false
}

// EC2 calls a list of Subnets a subnetSet, but for these.
var ec2Names = map[string]string{
	"DescribeSecurityGroupsOutput.SecurityGroups": "securityGroupInfo",
	"NetworkInterface.TagSet":                     "tagSet",
}

func encodeXML(value reflect.Value, isEC2 bool) string {
	var content strings.Builder
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Struct:
		for field, inner := range value.Fields() {
			if !field.IsExported() || inner.IsZero() {
				continue
			}
			name := field.Name
			if isEC2 && inner.Kind() == reflect.Slice {
				name = strings.TrimSuffix(name, "s") + "Set"
			}
			if isEC2 {
				name = cmp.Or(ec2Names[value.Type().Name()+"."+field.Name], lowerFirst(name))
			}
			content.WriteString(element(name, encodeXML(inner, isEC2)))
		}
	case reflect.Slice:
		name := "member"
		if isEC2 {
			name = "item"
		}
		for i := range value.Len() {
			content.WriteString(element(name, encodeXML(value.Index(i), isEC2)))
		}
	default:
		return html.EscapeString(fmt.Sprint(value))
	}
	return content.String()
}

func encodeJSON(value reflect.Value, lowerCase bool) any {
	switch value = reflect.Indirect(value); value.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.Struct:
		object := map[string]any{}
		for field, inner := range value.Fields() {
			name := field.Name
			if lowerCase && value.Type().Name() != "Tag" {
				name = lowerFirst(name)
			}
			if field.IsExported() && !inner.IsZero() {
				object[name] = encodeJSON(inner, lowerCase)
			}
		}
		return object
	case reflect.Slice:
		list := []any{}
		for i := range value.Len() {
			list = append(list, encodeJSON(value.Index(i), lowerCase))
		}
		return list
	}
	return value.Interface()
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }
