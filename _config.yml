title: Action-Value Methods  # above the contents, in the browser's tab and on the PDF
author: the Action-Value Methods contributors
copyright: "2027"

# Without these, every file under the root would be published, solutions included.
only_build_toc_files: true
exclude_patterns: [".*", "**/.*", _build, assignments, benchmarks, docs, tests, tools, book/_ext]

execute:
  # Sphinx rereads only changed pages, and every page when the library has changed.
  execute_notebooks: force
  timeout: 300
  stderr_output: error

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, substitution]

# Where the launch button and the install command point. Left empty, both come from GitHub Actions
# or the checkout's remote, so that a fork points at itself. See docs/publishing.md.
repository:
  url: ""
  branch: ""

html:
  baseurl: ""  # the site's address, for the links in downloads. The Publish workflow supplies it.
  home_page_in_navbar: false  # the title above the contents leads there
  extra_footer: The text is licensed under CC BY 4.0, and the code under the MIT licence.

latex:
  latex_engine: xelatex
  use_jupyterbook_latex: false  # book/_ext/pdf lays out the PDF
  latex_documents:
    targetname: book.tex

sphinx:
  # Otherwise html_theme_options, below, would discard the repository and the footer, above.
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, sphinx_exercise, sphinx_proof]
  local_extensions:
    live.sphinx: book/_ext
    pdf: book/_ext
    website: book/_ext
  config:
    language: en
    myst_heading_anchors: 3  # so that a link can name a heading
    myst_heading_slug_func: docutils.nodes.make_id  # by the id that it has in the page
    # Written as plain code blocks, because JupyterLab shows an unknown directive as an error.
    myst_fence_as_directive: [help, install-command, review, saved-work]
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_ipywidgets_js: {}
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_preserve_defaults: true
    napoleon_use_ivar: true
    napoleon_attr_annotations: false
    html_context:
      default_mode: auto
    html_theme_options:
      back_to_top_button: false  # it floats over buttons and results
      navbar_persistent: []
      use_fullscreen_button: false
