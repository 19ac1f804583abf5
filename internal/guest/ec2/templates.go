package ec2

import (
	"slices"

	"github.com/samber/lo"
)

var (
	templates = kind[*Template]{
		param: "LaunchTemplateId", set: "launchTemplates",
		notFound: "InvalidLaunchTemplateId.NotFound", noun: "launch template",
		id:   func(t *Template) string { return t.ID },
		tags: func(t *Template) Tags { return t.Tags },
		filters: map[string]func(*Template) []string{
			"launch-template-name": is(func(t *Template) string { return t.Name }),
		},
	}
	templateNames = kind[*Template]{
		notFound: "InvalidLaunchTemplateName.NotFoundException", noun: "launch template",
		id: func(t *Template) string { return t.Name },
	}
)

type oneTemplate struct {
	Template *Template `xml:"launchTemplate"`
}

func createTemplate(r *request) (any, error) {
	data := r.in("LaunchTemplateData")
	t := &Template{
		Name: r.required("LaunchTemplateName"), Created: r.cloud.now(), Default: 1, Latest: 1,
		Tags:  r.tagsFor("launch-template"),
		Image: data.text("ImageId"), Type: data.text("InstanceType"), InstanceTags: data.tagsFor("instance"),
	}
	if err := r.mayProceed(); err != nil {
		return nil, err
	}
	if templateNames.get(r.Templates, t.Name) != nil {
		return nil, refuse("InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
	}
	t.ID, r.Templates = r.newID("lt"), append(r.Templates, t)
	return oneTemplate{t}, nil
}

func deleteTemplate(r *request) (any, error) {
	t, err := r.template(r.params)
	if err != nil {
		return nil, err
	}
	r.Templates = without(r.Templates, t)
	return oneTemplate{t}, nil
}

func describeTemplates(r *request) (any, error) {
	named, err := templateNames.known(r, r.Templates, r.list("LaunchTemplateName"))
	if err != nil {
		return nil, err
	}
	return templates.describe(r, named)
}

// template finds the one that a part of the request names.
func (r *request) template(p params) (*Template, error) {
	by, name := templates, p.text("LaunchTemplateId")
	if name == "" {
		by, name = templateNames, p.required("LaunchTemplateName")
	}
	found, err := by.known(r, r.Templates, []string{name})
	// A request's own Version is that of the API.
	version := lo.Ternary(p.prefix == "", "", p.text("Version"))
	if err == nil && !slices.Contains([]string{"", "1", "$Latest", "$Default"}, version) {
		err = refuse("InvalidLaunchTemplateId.VersionNotFound", "Could not find launch template version %s", version)
	}
	return lo.FirstOrEmpty(found), err
}
